import pytest

from approvals.chores import prune_notices
from approvals.models import Notice
from approvals.notices import mark_read, notify, unread_count
from approvals.notices.mail import mail_notices
from orchestration.testing import drain
from tests.approvals.support import change, decide, later, propose
from tests.support.mail_server import mail_server  # noqa: F401


@pytest.fixture
def post(mail_server):  # noqa: F811
    """Runs the chore twice, and gives the mail that arrived since the last call."""

    def collect():
        mail_server.messages.clear()
        for _ in range(2):
            mail_notices()
            drain()
        return list(mail_server.messages)

    collect.server = mail_server
    return collect


def test_a_persons_notices_make_one_mail_with_a_link_to_each_review(cast, post, settings):
    settings.PUBLIC_URL = "https://loans.example.org"
    proposals = [propose(cast.owner), propose(cast.colleague)]
    [mail] = post()
    assert (mail["To"], mail["Subject"]) == ("supervisor@example.org", "2 new notices")
    for proposal in proposals:
        assert f"https://loans.example.org/reviews/{proposal.pk}/" in mail.get_content()


def test_what_follows_a_mail_is_collected_for_a_while(cast, post, time_machine):
    propose(cast.owner)
    assert len(post()) == 1
    propose(cast.owner)
    propose(cast.owner)
    assert post() == []
    time_machine.move_to(later(minutes=6))
    assert [mail["Subject"] for mail in post()] == ["2 new notices"]


def test_nobody_is_called_to_a_review_that_has_closed(cast, post):
    decide(cast.supervisor, propose(cast.owner))
    assert [mail["To"] for mail in post()] == ["owner@example.org"]
    assert unread_count(cast.supervisor) == 0


@pytest.mark.parametrize("fields", [{"email": ""}, {"email": "no address"}, {"is_active": False}])
def test_someone_who_cannot_be_mailed_holds_up_nobody_else(cast, post, fields):
    propose(cast.owner)
    propose(cast.outsider)
    change(cast.supervisor, **fields)
    assert [mail["To"] for mail in post()] == ["other_supervisor@example.org"]
    assert not Notice.objects.filter(mail_due=True).exists()


def test_a_notice_already_read_is_not_mailed(cast, post):
    propose(cast.owner)
    mark_read(cast.supervisor, Notice.objects.get().pk)
    assert post() == []


def test_a_mail_whose_outcome_is_unknown_is_not_sent_again(cast, post, time_machine):
    post.server.after_data.append("lose_reply")
    propose(cast.owner)
    assert len(post()) == 1
    time_machine.move_to(later(hours=1))
    assert post() == []


def test_a_title_cannot_add_a_header(cast, post):
    propose(cast.owner, title="Lens\r\nBcc: spy@example.org")
    [mail] = post()
    assert mail["Bcc"] is None and "Lens Bcc: spy@example.org" in mail["Subject"]


def test_setting_mail_up_does_not_send_the_past(cast, post, settings):
    propose(cast.owner)
    settings.ORCHESTRATION_MAIL = None
    mail_notices()
    settings.ORCHESTRATION_MAIL = post.server.table
    assert (post(), unread_count(cast.supervisor)) == ([], 1)


def test_a_notice_with_a_key_is_given_once_to_each_person(cast):
    for person in (cast.owner, cast.owner, cast.colleague):
        notify(person.pk, "notice.approved", once="due:1", title="Lens")
    assert [unread_count(each) for each in (cast.owner, cast.colleague)] == [1, 1]


def test_old_notices_are_pruned_without_forgetting_their_keys(cast, time_machine):
    for once in (None, "due:1"):
        notify(cast.owner.pk, "notice.approved", once=once, title="Lens")
    time_machine.move_to(later(days=366))
    notify(cast.owner.pk, "notice.rejected", title="Lens")
    prune_notices()
    assert list(Notice.objects.order_by("pk").values_list("once", flat=True)) == ["due:1", None]
