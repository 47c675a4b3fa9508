"""The forms of those who borrow, review and work the desk."""

from benchmarks.desk.errands.api import decide, ready_to_collect
from benchmarks.desk.errands.caller import Caller, day, photo

LATEST = """SELECT max(request.id) FROM loans_loanrequest request
    JOIN loans_loan loan ON loan.id = loan_id WHERE reference = %s"""


def asking(call: Caller, name: str) -> None:
    """By the request form, and on through a change, a suggestion, an extension and cancelling."""
    wanted, first = next(call.desk.requests), 400 + 4 * int(name.split()[-1])
    model = call.value(
        "SELECT id FROM loans_equipmentmodel WHERE name = %s", wanted["items"][0]["model"]
    )
    sheet = {"starts_at": day(first), "ends_at": day(first + 1), "reason": name}
    call.form("staff", "/request/", _note="add", _shows=True, step=f"add model:{model}", **sheet)
    sheet["line"] = f"model:{model}"
    call.form("staff", "/request/", _note="check", _shows=True, step="check", **sheet)
    here = call.form("staff", "/request/", step="send", key=name, **sheet)
    reference = here.split("/")[2]

    def send(page: str, **fields: str) -> None:
        call.form("staff", f"{here}{page}/", seen=call.value(LATEST, reference), **fields)

    call.loan(reference, "ready_for_review")
    send("change", step="send", **sheet | {"reason": "Changed"})
    shorter = {"ends_at": f"{day(first)}T12:00:00Z"}
    decide(call, call.loan(reference, "ready_for_review"), "request_changes", suggestion=shorter)
    call.loan(reference, "needs_information")
    send("choose", choice="accept_suggestion")
    proposal = call.loan(reference, "ready_for_review")["proposal"]
    ticked = {"ids": proposal["id"], f"digest-{proposal['id']}": proposal["digest"]}
    call.form("supervisor", f"/reviews/several/?ids={proposal['id']}", verdict="approve", **ticked)
    call.loan(reference, "confirmed")
    send("extend", ends_at=day(first + 2))
    call.form("staff", f"{here}cancel/")
    call.loan(reference, "cancelled")


def plain_words(call: Caller, name: str) -> None:
    here = call.form("staff", "/", text="A projector next Thursday for a seminar", key=name)
    reference = call.loan(here.split("/")[2], "needs_information")["reference"]
    call.form("staff", f"{here}reply/", text="Make it Friday", seen=call.value(LATEST, reference))


def counter(call: Caller, name: str) -> None:
    loan, (tag, _) = ready_to_collect(call, name)
    reference, proposal = loan["reference"], loan["proposal"]
    review = f"/reviews/{proposal['id']}/"
    call.form("supervisor", review, verdict="approve", digest=proposal["digest"])
    call.loan(reference, "confirmed")
    for action in ("hand_over", "take_back"):
        call.form("desk", f"/desk/loans/{reference}/", action=action, code=tag)
    call.loan(reference, "returned")


def walk_up(call: Caller, name: str) -> None:
    loan, (tag, _) = ready_to_collect(call, name)
    reference, proposal = loan["reference"], loan["proposal"]
    to_the_desk = {"reviewers": [call.person("desk")], "reason": name}
    call("admin", f"POST proposals/{proposal['id']}/reassign/", to_the_desk)
    approval = f"/desk/loans/{reference}/approve/{proposal['id']}/"
    call.form("desk", approval, digest=proposal["digest"])
    call.loan(reference, "confirmed")
    call("desk", f"POST loans/{reference}/hand-over/", {})
    call.form("desk", "/desk/scan/returns/", code=tag)
    call.loan(reference, "returned")


def stock(call: Caller, name: str) -> None:
    described = {"name": name, "category": "Cameras"}
    model = call.form("desk", "/desk/equipment/models/new/", **described)
    call.form("desk", f"{model}edit/", title=name, photo=photo(), **described)
    call.form("desk", model, tags=name)
    unit = f"/desk/equipment/units/{call.newest('loans_unit')}/"
    call.form("desk", f"{unit}edit/", tag=name, model=name, location="Store")
    call.form("desk", unit, cause="maintenance", starts_at=f"{day(1)}T10:00")
    call.form("desk", f"{unit}restore/{call.newest('loans_downtime')}/")
    call.form("admin", "/vocabulary/", phrase="the usual", model=name)
    alias = call.newest("loans_alias")
    call.record("loans/alias", alias)
    call.form("admin", f"/vocabulary/{alias}/remove/")
    group(call, "kits", "loans_kit", name=name, items=f"2 x {name}")
    group(call, "categories", "loans_category", name=name)
    call.form("desk", f"{unit}delete/")
    call.form("desk", f"{model}delete/")


def group(call: Caller, plural: str, table: str, /, **fields: str) -> None:
    call.form("admin", f"/desk/equipment/{plural}/new/", **fields)
    here = f"/desk/equipment/{plural}/{call.newest(table)}/"
    call.form("admin", here, **fields | {"name": f"{fields['name']}, renamed"})
    call.form("admin", f"{here}delete/")


def own_settings(call: Caller, name: str) -> None:
    call.form("staff", "/loans/calendar/", _shows=True, issue="")
    call.form("staff", "/notices/", up_to=2**40)
    call.form("staff", "/profile/", _note="language", part="language", language="")
    call.form("staff", "/profile/", _shows=True, part="token", name=name, scope="request", days=9)
    call.form("staff", f"/profile/tokens/{call.newest('lendwright_apitoken')}/revoke/")
    away = {"deputy": call.person("desk"), "starts_at": day(30), "ends_at": day(37)}
    call.form("supervisor", "/stand-ins/", **away)
    stand_in = call.newest("approvals_standin")
    call.record("approvals/standin", stand_in)
    call.form("supervisor", f"/stand-ins/{stand_in}/end/")


ERRANDS = [asking, plain_words, counter, walk_up, stock, own_settings]
