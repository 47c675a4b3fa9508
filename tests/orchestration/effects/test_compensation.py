import pytest

from orchestration import Denied, Failure, Invalid, Withdrawn, effect, workflow
from orchestration.effects import actions, compensating
from orchestration.effects.queries import for_a_person
from orchestration.effects.signatures import to_json
from orchestration.effects.values import Done
from orchestration.models import Operation
from tests.orchestration.effects.rig import Peer, eventually, numbers, outcome


@pytest.fixture
def trip(peer):
    """Books orders 1, 2 and 3 together. `cancellations` is the peer that undoes them."""
    cancellations = Peer()

    async def cancel(done, key):
        return await cancellations.send([done.payload, done.receipt.id], key)

    book = peer.declare(compensate=cancel)

    @workflow(name=f"trip-{next(numbers)}")
    async def flow(_: str) -> str:
        try:
            async with compensating() as saga:
                for n in (1, 2, 3):
                    await saga.do(book, {"n": n})
        except (Failure, Withdrawn) as error:
            return type(error).__name__
        return "booked"

    return flow, cancellations


def undone(cancellations):
    return [record["body"] for record in cancellations.records]


def test_nothing_is_undone_when_all_succeed(trip):
    flow, cancellations = trip
    assert (outcome(flow.start("")), undone(cancellations)) == ("booked", [])


def test_a_refusal_undoes_the_earlier_effects_last_first(peer, trip):
    flow, cancellations = trip
    peer.script = [None, None, Invalid("Full")]
    assert outcome(flow.start("")) == "Invalid"
    assert undone(cancellations) == [[{"n": 2}, "B2"], [{"n": 1}, "B1"]]
    assert Operation.objects.get(key="order:2:undo").undoes == "order:2"


def test_an_undo_with_an_unknown_outcome_waits_for_a_person(peer, trip, admin):
    flow, cancellations = trip
    peer.script, cancellations.script = [None, None, Invalid()], ["lose_reply"]
    run = flow.start("")
    case = eventually(for_a_person().first)
    assert (case.key, len(cancellations.sends)) == ("order:2:undo", 1)
    actions.resolve(case.pk, admin, "happened", "C1", "It is cancelled there")
    assert outcome(run) == "Invalid"
    assert undone(cancellations) == [[{"n": 2}, "B2"], [{"n": 1}, "B1"]]


def test_a_refused_undo_is_escalated_and_the_others_still_run(peer, trip):
    flow, cancellations = trip
    peer.script, cancellations.script = [None, None, Invalid()], [Invalid("Too late")]
    assert outcome(flow.start("")) == "CompensationFailed"
    assert undone(cancellations) == [[{"n": 1}, "B1"]]
    assert [case.undoes for case in for_a_person()] == ["order:2"]


async def test_receipts_of_undone_actions_never_pass_for_a_success(peer):
    cancellations = Peer()
    cancel = effect(name="cancel", key=lambda done: f"cancel:{done.receipt.id}")(cancellations.send)
    book = peer.declare(compensate=cancel)
    with pytest.raises(KeyError):
        async with compensating() as saga:
            await saga.do(book, {"n": 1})
            raise KeyError
    with pytest.raises(Withdrawn):
        async with compensating() as saga:
            await saga.do(book, {"n": 1})
            await saga.do(book, {"n": 2})
    assert [record["key"] for record in cancellations.records] == ["cancel:B1"]
    assert len(peer.records) == 1


async def test_nothing_new_is_sent_on_the_strength_of_an_undone_action(peer):
    cancellations, invitations = Peer(), Peer()
    book = peer.declare(compensate=cancellations.send)
    invite = effect(name="invite", key=str)(invitations.send)

    async def arrange():
        async with compensating() as saga:
            await saga.do(book, {"n": 1})
            await saga.do(book, {"n": 2})
            await invite("everyone")

    peer.script = [None, Denied("Wrong key")]
    with pytest.raises(Denied):
        await arrange()
    with pytest.raises((Denied, Withdrawn)):
        await arrange()
    assert (invitations.records, len(cancellations.records)) == ([], len(peer.records))


async def test_a_sender_may_edit_its_payload(database):
    @effect(name="edits", key=lambda mail: "mail:1")
    async def send(mail):
        return mail.pop("to")

    assert (await send({"to": "sara"})).id == "sara"


def test_a_set_is_stored_in_one_order_by_every_process():
    names = {f"name-{n:02}" for n in range(30)}
    assert to_json({"to": [Done("key", names, None, None)]})["to"][0]["intent"] == sorted(names)
    assert to_json({"ids": [2, 10]}, like={"ids": {2, 10}}) == to_json({"ids": {2, 10}})
