"""Mail as a whole desk sends it: in which language, and when the server refuses."""

import pytest
from aiosmtpd.smtp import AuthResult

from approvals.notices import mail, notify
from lendwright.accounts import invitations, mailing
from loans.models import Person
from orchestration import Denied
from orchestration.models import Operation
from orchestration.refusals import Conflict
from orchestration.testing import drain
from tests.support.mail_server import MailServer, mail_server  # noqa: F401


@pytest.fixture
def guarded(settings):
    """A server whose password the desk has wrong."""

    def sign_in(_server, _session, _envelope, _mechanism, login):
        server.tried.append(login.password)
        return AuthResult(success=login.password == b"right", handled=False)

    server = MailServer(authenticator=sign_in, auth_require_tls=False)
    server.tried = []
    server.start()
    settings.ORCHESTRATION_MAIL = server.table | {"username": "desk", "password": "wrong"}
    yield server
    server.stop()
    mail._remembered.clear()


def test_notices_wait_out_a_wrong_password_together(cast, guarded, settings):
    for person in (cast.owner, cast.colleague):
        notify(person.pk, "alert.no_workers")
    for _ in range(2):
        guarded.tried.clear()
        with pytest.raises(Denied, match="535"):
            mail.mail_notices()
    drain()
    assert not guarded.tried and not Operation.objects.exists()

    settings.ORCHESTRATION_MAIL["password"] = "right"
    # As the restart does that a new password needs.
    mail._remembered.clear()
    mail.mail_notices()
    drain()
    assert len(guarded.messages) == 2


def test_nobody_counts_as_invited_while_the_password_is_wrong(cast, guarded):
    before = invitations.not_yet_invited().count()
    with pytest.raises(Conflict, match="535"):
        mailing.invite_by_mail(cast.admin, Person.objects.all())
    assert invitations.not_yet_invited().count() == before > 0


def test_someone_who_is_deactivated_before_their_turn_gets_no_link(cast, mail_server):  # noqa: F811
    mailing.invite_by_mail(cast.admin, Person.objects.filter(pk=cast.owner.pk))
    Person.objects.filter(pk=cast.owner.pk).update(is_active=False)
    drain()
    assert mail_server.messages == []


def test_the_desks_language_serves_until_a_person_chooses(cast, mail_server, settings):  # noqa: F811
    settings.LOANS_MAIL_LANGUAGE = "ar"
    Person.objects.filter(pk=cast.colleague.pk).update(language="en")
    people = Person.objects.filter(pk__in=[cast.owner.pk, cast.colleague.pk])
    mailing.invite_by_mail(cast.admin, people)
    for person in people:
        notify(person.pk, "alert.no_workers")
    mail.mail_notices()
    drain()
    in_english = sorted((each["To"], each["Subject"].isascii()) for each in mail_server.messages)
    assert in_english == [(cast.colleague.email, True)] * 2 + [(cast.owner.email, False)] * 2
