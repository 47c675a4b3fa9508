from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from pydantic import ValidationError

from loans.destinations.config import DestinationConfig
from orchestration.effects import explain

HTTP = {"kind": "http", "url": "https://bookings.example.org"}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"kind": "http"}, "needs `url`"),
        (HTTP | {"lookups": True}, "lookups"),
        (HTTP | {"timeout": 0}, "timeout"),
        (HTTP | {"url": "https://desk:s3cret@bookings.example.org"}, "plain address"),
        (HTTP | {"token": "s3cret\n"}, "line break"),
        (HTTP | {"password": "s3cret"}, "together"),
        ({"kind": "smtp"}, "needs `to`"),
        ({"kind": "smtp", "to": "a@example.org, b@example.org"}, "one mail address"),
        ({"kind": "smtp", "to": "a@example.org", "lookup": True}, "remove the promises"),
    ],
)
def test_a_bad_table_names_the_cause_and_no_secret(table, cause):
    with pytest.raises(ValidationError, match=cause) as raised:
        DestinationConfig.model_validate(table)
    assert "s3cret" not in str(raised.value)


def test_a_service_promises_nothing_unless_stated(configure):
    promised = configure(**HTTP).destination
    assert (promised.lookup, promised.settles_within, promised.deduplicates_for) == (
        False,
        None,
        None,
    )


def check(*names):
    output = StringIO()
    call_command("check_destination", *names, stdout=output)
    return output.getvalue()


def test_the_check_connects_explains_and_changes_nothing(service, mail_server, configure):
    adapter = configure(**service.table(lookup=True, settles_within=60))
    before = service.accepted()

    output = check()

    assert "its look-up works" in output and "accepts a connection" in output
    assert explain(adapter.destination) in output
    assert (service.accepted(), mail_server.messages) == (before, [])


def test_the_check_fails_for_a_promise_that_is_not_kept_or_a_wrong_token(service, configure):
    configure(**service.table() | {"lookup": True})
    with pytest.raises(CommandError, match="failed for: booking"):
        check("booking")

    configure(**service.table(), token="old")
    service.set(token="new")
    with pytest.raises(CommandError, match="failed for: booking"):
        check("booking")


def test_the_check_knows_the_ledger_and_lists_names_after_a_typo(settings):
    settings.LOANS_DESTINATIONS = {}
    assert "built-in ledger" in check()
    with pytest.raises(CommandError, match="There are: booking"):
        check("bookings")
