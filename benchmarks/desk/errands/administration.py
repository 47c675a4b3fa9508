"""An administrator's forms, and people coming and going."""

import html
import re

from benchmarks.desk.data import sheets
from benchmarks.desk.errands.caller import WHY, Caller

PASSWORD = "plain marble lantern"
# Who leaves the most to be called off, outside the team that the other parts load with loans.
LEAVER = """SELECT username FROM loans_person person
    LEFT JOIN loans_loan ON borrower_id = person.id AND state IN ('confirmed', 'ready_for_review')
    WHERE is_active AND role = 'staff' AND username ^@ 'person'
    AND supervisor_id <> (SELECT id FROM loans_person WHERE username = 'supervisor')
    GROUP BY person.id ORDER BY count(state) DESC, person.id DESC LIMIT 1"""


def settings(call: Caller, name: str) -> None:
    call.form("admin", "/desk/rules/", reminder_lead=24)
    call.record("loans/deskrules", 1)
    call.form("admin", "/setup/", step="zone", time_zone="UTC")
    version = call.value("SELECT coalesce(max(version), 0) FROM approvals_policyversion")
    rules = {"approval_lasts_hours": 200 + version, "seen": version}
    call.form("admin", "/policy/", **rules, **{"groups-TOTAL_FORMS": 0, "groups-INITIAL_FORMS": 0})
    call.record("approvals/policyversion", version + 1)
    call.form("admin", "/console/stops/", kind="intake", **WHY)
    call.record("orchestration/stop", call.newest("orchestration_stop"))
    call.form("admin", "/console/stops/", kind="intake", resume="", **WHY)
    call.form("admin", "/console/reconciliation/check/")


def importing(call: Caller, name: str) -> None:
    sheet = ("equipment.csv", sheets.equipment(50).encode())
    job = call.form("admin", "/import/", kind="equipment", file=sheet)
    call.form("admin", job, date_order="day_first")


def records(call: Caller, name: str) -> None:
    """What the Django admin lets an administrator change."""

    def add_and_change(table: str, /, **fields: object) -> int:
        call.form("admin", f"/admin/loans/{table}/add/", **fields)
        added = call.newest(f"loans_{table}")
        call.form("admin", f"/admin/loans/{table}/{added}/change/", **fields)
        return added

    category = add_and_change("category", name=name)
    add_and_change(
        "unit", tag=name, model=add_and_change("equipmentmodel", name=name, category=category)
    )

    reference = call.in_review()["reference"]
    call("staff", f"PATCH loans/{reference}/", {"reason": name})
    proposal = call.loan(reference, "ready_for_review")["proposal"]
    to_admin = {"reviewers": [call.person("admin")], **WHY}
    call("admin", f"POST proposals/{proposal['id']}/reassign/", to_admin)
    here = f"/admin/approvals/reapproval/{proposal['id']}/change/"
    call.page("admin", here)
    call.form("admin", here, verdict="approve", digest=proposal["digest"])
    call.loan(reference, "confirmed")


def joining(call: Caller, name: str) -> None:
    username = name.replace(" ", "-")
    details = {"username": username, "role": "staff"}
    here = call.form("admin", "/people/add/", **details)
    call.form("admin", here, supervisor=call.person("supervisor"), **details)
    call.form("admin", "/people/invite/", _shows=True, way="file")
    shown = call.form("admin", f"{here}access/", _shows=True, change="link")
    [link, *_] = re.findall(r"/welcome/[\w-]+/", html.unescape(shown))
    call.form("", link, password1=PASSWORD, password2=PASSWORD)
    call.form(call.client.session(), "/accounts/logout/")
    call.form("", "/accounts/login/", login=username, password=PASSWORD)
    assert call.client.session()


def leaving(call: Caller, name: str) -> None:
    call("admin", f"POST people/{call.value(LEAVER)}/deactivate/")
    call.form("admin", f"/people/{call.person(call.value(LEAVER))}/deactivate/")


ERRANDS = [settings, importing, records, joining, leaving]
