import re
from datetime import UTC, datetime, timedelta
from html import unescape

import pytest
from django.contrib.auth.password_validation import MinimumLengthValidator
from django.test import Client
from django.utils import timezone, translation

from approvals import dates
from approvals.console.stops import destination_names
from approvals.models import Notice
from approvals.notices.mail import compose
from loans.models import Person
from tests.support.desk import ask, booked, settled

# What the cast and the shelf are called, and names that stay Latin in Arabic.
LATIN = re.compile(
    r"LN-\w+-\w+|\w+@example\.org|(CAM|TRI|POOL)-\d|Canon EOS 90D DSLR Camera|EOS 90D|MK190X3"
    r"|Manfrotto Photo Tripod|HDMI 5m|Cameras|Supports|Cables|Media Desk|Open day"
    r"|\b(Other_Supervisor|Supervisor|Owner|Colleague|Outsider|Desk|Admin)\b"
    r"|Lendwright|CSV|API|UTC|Asia/Dubai|ledger"
)


def visitor(person, language):
    Person.objects.filter(pk=person.pk).update(language=language)
    client = Client()
    client.force_login(person)
    return client


def english_in(page):
    assert page.status_code == 200
    text = re.sub(r'(?s)<(pre|code|kbd|option|bdi(?= class="code"))\b.*?</\1>', " ", page.text)
    spoken = re.findall(r'(?:placeholder|aria-label|data-label|title|alt)="([^"]*)"', text)
    text = unescape(" ".join([re.sub(r"<[^>]*>", " ", text), *spoken]))
    # Other tests' effects declare destinations of their own.
    named = set(re.findall(r"[A-Za-z]+", " ".join(destination_names())))
    return [word for word in re.findall(r"[A-Za-z]{2,}", LATIN.sub("", text)) if word not in named]


def test_no_english_leaks_into_the_pages_of_any_role(cast, shelf):
    loan, waiting = booked(cast.owner), ask(cast.colleague, "MK190X3")
    pages = {
        cast.owner: ["/", "/catalogue/", "/request/", "/notices/", f"/loans/{loan.reference}/"],
        cast.supervisor: ["/reviews/", "/stand-ins/", waiting.latest.proposal.get_absolute_url()],
        cast.desk: ["/desk/", "/desk/timeline/", f"/desk/loans/{loan.reference}/"],
        cast.admin: ["/console/", "/console/log/", "/console/stops/", "/policy/"],
    }
    leaks = {}
    for person, paths in pages.items():
        client = visitor(person, "ar")
        leaks |= {path: english_in(client.get(path)) for path in paths}
    assert {path: words for path, words in leaks.items() if words} == {}


def test_the_timeline_and_mail_follow_the_reader_and_not_the_author(cast, shelf):
    with translation.override("ar"):
        loan = booked(cast.owner)
    path = f"/loans/{loan.reference}/"
    assert "The request was made." in visitor(cast.owner, "en").get(path).text
    assert "قُدّم الطلب." in visitor(cast.owner, "ar").get(path).text

    notice = Notice.objects.filter(user=cast.owner).latest("pk")
    subjects = {}
    for reader, sender in [("ar", "en"), ("en", "ar")]:
        cast.owner.language = reader
        with translation.override(sender):
            subjects[reader] = compose(cast.owner, cast.owner.email, [notice]).subject
    assert subjects == {
        "ar": f"تأكدت الإعارة \u2068{loan.reference}\u2069.",
        "en": f"Loan {loan.reference} is confirmed.",
    }


def test_a_digest_is_the_same_in_every_language(cast, shelf):
    with translation.override("ar"):
        loan = ask(cast.owner)
    proposal, twin = loan.latest.proposal, ask(cast.owner).latest.proposal
    assert (proposal.title, proposal.content) == (twin.title, twin.content)

    url = proposal.get_absolute_url()
    for language in ("en", "ar"):
        client = visitor(cast.supervisor, language)
        assert f'name="digest" value="{proposal.digest}"' in client.get(url).text
    client.post(url, {"verdict": "approve", "digest": proposal.digest})
    assert settled(loan).state == "confirmed"


@pytest.mark.parametrize(
    ("hours", "length", "past"),
    [
        (1, "ساعة واحدة", "قبل ساعة واحدة"),
        (2, "ساعتان", "قبل ساعتين"),
        (5, "5 ساعات", "قبل 5 ساعات"),
        (24 * 11, "11 يومًا", "قبل 11 يومًا"),
        (24 * 100, "100 يوم", "قبل 100 يوم"),
    ],
)
def test_a_number_and_its_noun_agree(hours, length, past, monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    with translation.override("ar"):
        assert dates.duration(timedelta(hours=hours)) == length
        assert dates.ago(now - timedelta(hours=hours)) == past


def test_dates_and_the_frameworks_own_messages_are_in_arabic():
    with translation.override("ar"), timezone.override("Asia/Dubai"):
        assert dates.when(datetime(2027, 3, 1, 21, tzinfo=UTC)) == "الثلاثاء 2 مارس 2027، 01:00"
        assert "8 أحرف" in MinimumLengthValidator().get_error_message()
