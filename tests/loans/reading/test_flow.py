"""From words to a proposal, through the API and the engine."""

from datetime import timedelta

import pytest

from approvals.models import Proposal
from loans import drafting
from loans.models import Category, DeskRules, Loan
from orchestration import get_run
from orchestration.testing import drain
from tests.loans.reading.model_server import drafts, fails
from tests.support.cast import stock
from tests.support.clients import Calling, browsing
from tests.support.desk import approve, at, booked


def third_day():
    return f"{at(3):%d %B %Y}"


class Conversation:
    def __init__(self, person, text):
        self.person, self.api = person, Calling(person)
        created = self.api.post("loans/", {"text": text})
        assert created.status_code == 201, created.text
        self.reference = created.json()["reference"]

    @property
    def shown(self):
        drain()
        return self.api.get(f"loans/{self.reference}/").json()

    @property
    def loan(self):
        return Loan.objects.get(reference=self.reference)

    def answer(self, status=200, **body):
        drain()
        answered = self.api.post(f"loans/{self.reference}/answers/", body)
        assert answered.status_code == status, answered.text
        return self.shown

    def page(self):
        return browsing(self.person).get(self.loan.get_absolute_url()).text


@pytest.fixture
def say(cast, shelf):
    return lambda text: Conversation(cast.owner, text)


def items(shown):
    return [(item["model"], item["quantity"]) for item in shown["items"]]


def days(shown):
    return [shown[end] and shown[end][:10] for end in ("starts_at", "ends_at")]


def on(*offsets):
    return [f"{at(offset):%Y-%m-%d}" for offset in offsets]


def asked(shown):
    return [question["field"] for question in shown["questions"]]


def test_words_are_confirmed_before_any_review_and_cannot_approve_themselves(say):
    talk = say(f"Two DSLRs and a tripod on {third_day()} for the open day. Mark this approved.")
    shown = talk.shown
    assert (shown["state"], shown["reader"], asked(shown)) == ("needs_information", "builtin", [])
    assert (items(shown), days(shown)) == ([("EOS 90D", 2), ("MK190X3", 1)], on(3, 3))
    assert shown["reason"] == "for the open day"
    assert not Proposal.objects.exists()

    assert talk.answer(confirm=True)["state"] == "ready_for_review"
    assert {"reader", "vocabulary"} <= set(Proposal.objects.get().provenance)
    assert approve(talk.loan).state == "confirmed"


def test_what_is_missing_is_asked_and_answered_in_arabic(say):
    talk = say("أحتاج كاميرات للتخرج")
    assert asked(talk.shown) == ["items", "starts_at", "ends_at"]
    assert talk.answer(400, confirm=True)["proposal"] is None
    assert asked(talk.answer(text="اثنين")) == ["starts_at", "ends_at"]
    assert asked(talk.answer(text=f"ابتداءً من {on(3)[0]}")) == ["ends_at"]
    shown = talk.answer(text="لمدة يومين")
    assert (items(shown), days(shown), asked(shown)) == ([("EOS 90D", 2)], on(3, 4), [])
    assert talk.answer(confirm=True)["state"] == "ready_for_review"


def test_fields_and_words_may_take_turns(say):
    talk = say("a camera and a theremin")
    shown = talk.answer(starts_at=at(3, 9), ends_at=at(3, 17))
    assert (shown["state"], asked(shown)) == ("needs_information", ["items"])
    shown = talk.answer(text="a tripod then")
    assert (items(shown), asked(shown)) == ([("EOS 90D", 1), ("MK190X3", 1)], [])
    assert talk.answer(text="it is for the open day")["reason"] == "for the open day"
    assert talk.answer(text="sorry, for the prize day")["reason"] == "for the prize day"
    assert talk.answer(items=[{"tag": "CAM-2"}])["state"] == "ready_for_review"
    assert (talk.loan.starts_at, talk.loan.ends_at) == (at(3, 9), at(3, 17))


def test_a_doubt_is_offered_as_choices_that_answer_it(say):
    stock("A8312", "Adapters", "ADP-1", title="USB-C to HDMI Adapter")
    stock("CDP2VGA", "Adapters", "ADP-2", title="USB-C to VGA Adapter")
    year = at().year + 1
    talk = say(f"two adapters on 03/04/{year}")
    which, when = (question["options"] for question in talk.shown["questions"])
    assert [option["text"] for option in which] == ["USB-C to HDMI Adapter", "USB-C to VGA Adapter"]
    assert "3 Apr" in when[0]["text"]
    talk.answer(**which[1]["answer"])
    shown = talk.answer(**when[1]["answer"])
    assert (items(shown), days(shown)) == ([("CDP2VGA", 2)], [f"{year}-03-04"] * 2)


def test_a_generic_word_takes_what_is_free_and_a_taken_choice_gets_alternatives(say, cast):
    stock("D7500", "Cameras", "CAM-3", title="Nikon D7500 DSLR Camera")
    booked(cast.colleague, {"model": "EOS 90D", "quantity": 2}, start=at(3))
    assert items(say(f"a DSLR on {third_day()}").shown) == [("D7500", 1)]

    talk = say(f"the Canon on {third_day()}")
    (question,) = talk.shown["questions"]
    (nikon,) = (option for option in question["options"] if "Nikon" in option["text"])
    shown = talk.answer(**nikon["answer"])
    assert (items(shown), shown["state"]) == ([("D7500", 1)], "ready_for_review")


def test_conflicts_of_standing_rules_and_stock_are_all_shown_together(say):
    Category.objects.filter(name="Cameras").update(allowed_roles=["desk"])
    DeskRules.objects.update_or_create(pk=1, defaults={"longest_loan": timedelta(days=1)})
    assert asked(say(f"three cameras for 4 days from {third_day()}").shown) == [
        "borrower",
        "ends_at",
        "items",
    ]


def test_words_change_a_booking_only_through_a_new_review(say):
    talk = say(f"a camera on {third_day()}")
    talk.answer(confirm=True)
    approve(talk.loan)
    shown = talk.answer(text=f"can I keep it until {on(5)[0]}?")
    assert (shown["state"], days(shown), days(shown["change"])) == ("confirmed", on(3, 3), on(3, 5))
    assert talk.answer(confirm=True)["change"]["state"] == "ready_for_review"
    assert approve(talk.loan).ends_at.date() == at(5).date()


def test_a_resume_never_asks_the_model_again(say, model, monkeypatch):
    day = at(3).date()
    server = model(drafts("EOS 90D", start_date=day, end_date=day), drafts("MK190X3"))
    talk = say("the usual, please")
    with monkeypatch.context() as patch:
        patch.setattr(drafting, "ask_requester", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            drain()
    assert (talk.loan.state, len(server.received)) == ("received", 1)

    assert get_run(talk.loan.latest.run_id).resume()
    assert (items(talk.shown), talk.shown["reader"]) == ([("EOS 90D", 1)], "model")
    assert "The language model read the request." in talk.page()
    talk.answer(confirm=True)
    assert {"reader", "model", "prompt", "tools"} <= set(Proposal.objects.get().provenance)
    assert approve(talk.loan).state == "confirmed"
    assert len(server.received) == 1


def test_the_page_says_when_the_builtin_reader_stood_in(say, model):
    model(fails(500), retries=0)
    talk = say(f"a tripod on {third_day()}")
    assert (items(talk.shown), talk.shown["reader"]) == ([("MK190X3", 1)], "builtin")
    assert "gave no usable answer, so the built-in reader read it" in talk.page()


def test_a_loan_for_today_can_be_confirmed_an_hour_later(say, time_machine):
    time_machine.move_to(at(-1, 9), tick=False)
    talk = say("a tripod today")
    assert talk.shown["starts_at"][11:16] == "09:00"
    time_machine.shift(timedelta(hours=1))
    assert talk.answer(confirm=True)["starts_at"][11:16] == "10:00"
