"""The calls that need an outside service, most of them after it has misbehaved, or a failed run."""

from dataclasses import dataclass
from typing import Any

from benchmarks.desk.errands.caller import WHY, Caller, day
from benchmarks.desk.errands.forms import group
from lendwright.sample_service.client import SampleService

SEEN = {"evidence": "Seen"}
FAILED_RUNS_A_ROUND = 3


@dataclass
class Trouble:
    call: Caller
    service: SampleService

    def round(self, name: str) -> None:
        self.services(name)
        self.through_the_api()
        self.through_the_console()
        self.findings()
        self.failed_runs()

    def services(self, name: str) -> None:
        call, delivery = self.call, {"name": name, "destination": "delivery"}
        made = call("admin", "POST equipment/services/", delivery)["id"]
        call("admin", f"GET equipment/services/{made}/")
        call.page("admin", f"/desk/equipment/services/{made}/")
        call.record("loans/linkedservice", made)
        call("admin", f"PATCH equipment/services/{made}/", {"recovery": "release"})
        call("admin", f"DELETE equipment/services/{made}/")
        group(call, "services", "loans_linkedservice", recovery="ask", **delivery)

    def through_the_api(self) -> None:
        call, (reference, stalled) = self.call, self._approved("deny", "stalled")
        self._strike("lose_reply")
        call("admin", f"POST operations/{stalled}/retry/")
        self._operation(reference, "needs_review")
        call("admin", f"POST operations/{stalled}/resolve/", self._happened() | SEEN)
        self._refuse_release(reference)
        call("admin", f"POST operations/{self._clashing(stalled)}/acknowledge/", SEEN)
        call("admin", f"POST loans/{reference}/recovery/", {"choice": "retry", **WHY})
        call.loan(reference, "cancelled")

    def through_the_console(self) -> None:
        call, (reference, stalled) = self.call, self._approved("deny", "stalled")
        here = f"/console/operations/{stalled}/"
        self._strike("lose_reply")
        call.form("admin", f"{here}retry/")
        self._operation(reference, "needs_review")
        call.form("admin", f"{here}check/")
        call.form("admin", f"{here}resolve/", seen=2, **self._happened(), **SEEN)
        self._refuse_release(reference)
        call.form("admin", f"/console/operations/{self._clashing(stalled)}/acknowledge/", **SEEN)
        call.form("admin", f"/loans/{reference}/recover/", choice="retry", **WHY)
        call.loan(reference, "cancelled")

    def findings(self) -> None:
        call, queue = self.call, "/console/reconciliation/"
        finding = {"operation": self._unknown(), **self._happened()}
        call("admin", "POST operations/resolve/", {"findings": [finding], **SEEN})

        row = {"operation": self._unknown(), "seen": 1, **self._happened()}
        call.form("admin", f"{queue}choose/", _shows=True, ids=row["operation"])
        rows = row | {"TOTAL_FORMS": 1, "INITIAL_FORMS": 1}
        fields = {f"form-{'0-' * (name in row)}{name}": rows[name] for name in rows} | SEEN
        call.form("admin", f"{queue}findings/", _note="preview", _shows=True, **fields)
        call.form("admin", f"{queue}findings/", step="record", **fields)

        here = f"/admin/approvals/reconciliation/{self._unknown()}/change/"
        call.page("admin", here)
        call.form("admin", here, seen=1, **self._happened(), **SEEN)

    def failed_runs(self) -> None:
        call = self.call
        failed = "SELECT id FROM orchestration_run WHERE workflow = 'faulty' AND status = 'failed'"
        for control in ("migrate", "retry"):
            call("admin", f"POST runs/{call.value(failed)}/{control}/", WHY)
        call.form("admin", f"/console/runs/{call.value(failed)}/", control="retry", **WHY)

    def _strike(self, fault: str) -> None:
        self.call.rest()
        # Or the next send would wait out the backoff from the last.
        self.call.database.execute("DELETE FROM orchestration_destinationstate")
        self.service.fail_next(fault)

    def _approved(self, fault: str, state: str) -> tuple[str, str]:
        loan = self.call.in_review()
        self._strike(fault)
        self.call.client.decide("supervisor", loan)
        return loan["reference"], self._operation(loan["reference"], state)

    def _unknown(self) -> str:
        return self._approved("lose_reply", "needs_review")[1]

    def _refuse_release(self, reference: str) -> None:
        self.call.loan(reference, "confirmed")
        self._strike("refuse")
        self.call.client.api("staff", "POST", f"loans/{reference}/cancel/", WHY)
        self._operation(reference, "failed")

    def _clashing(self, operation: str) -> str:
        """Written in, since a real clash has to wait for an attempt to time out."""
        query = "UPDATE orchestration_operation SET clash = %s WHERE id = %s RETURNING id::text"
        return self.call.value(query, "operation.clash.two_receipts", operation)

    def _operation(self, reference: str, state: str) -> str:
        query = "SELECT id::text FROM orchestration_operation WHERE reference = %s AND state = %s"
        return self.call.value(query, reference, state)

    def _happened(self) -> dict[str, Any]:
        return {"finding": "happened", "receipt_id": self.service.accepted()[-1]["booking"]["id"]}


def after_a_restore(call: Caller, name: str) -> None:
    """The records of a destination that cannot be listed are compared by hand."""
    call.database.execute(
        """INSERT INTO loans_gap (since, until, listed, has_other_workflows, differences)
        VALUES (now() - interval '1 hour', now(), '{"elsewhere": false}', false, '[]');
        INSERT INTO orchestration_stop (kind, name, reason, since, waiters)
        VALUES ('restore', '', 'Benchmark', now(), '{}')"""
    )
    call.page("admin", "/backups/our-bookings.csv")
    booking = {"destination": "elsewhere", "reference": "LN-22222-22222", "id": name}
    booking |= {"starts_at": f"{day(300)}T10:00", "ends_at": f"{day(301)}T10:00"}
    call.form("admin", "/backups/", part="finding", status="active", units="AT-000001", **booking)
    call.form("admin", f"/backups/strays/{call.newest('loans_stray')}/release/")
    call.form("admin", "/backups/", _note="resume", part="open", **SEEN)
