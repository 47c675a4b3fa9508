"""Every call that changes something, and the pages that exist only after one."""

from typing import Any

import psycopg

from benchmarks.desk.client import WARM_UP, summary
from benchmarks.desk.errands import administration, api, forms, trouble
from benchmarks.desk.errands.caller import Caller
from benchmarks.desk.rig import Desk
from lendwright.sample_service.client import SampleService

FAULTY = "benchmarks.desk.data.faulty"


def writes(desk: Desk) -> dict[str, Any]:
    rounds = range(WARM_UP + desk.samples)
    with psycopg.connect(desk.cluster.url(), autocommit=True) as database:
        on_the_ledger = Caller(desk, database)
        errands = [*api.ERRANDS, *forms.ERRANDS, *administration.ERRANDS]
        for number in rounds:
            for place, errand in enumerate(errands):
                errand(on_the_ledger, f"Bench {errand.__name__}{place} {number}")

    with SampleService(desk.scratch / "bookings") as service:
        desk.stop()
        outside = {"kind": "http", "url": service.url}
        desk.configure(destinations={"booking": outside, "delivery": outside}, workflows=[FAULTY])
        failed = trouble.FAILED_RUNS_A_ROUND * len(rounds)
        desk.python(f"from {FAULTY} import leave_failed; leave_failed({failed})")
        desk.up().settle()
        with psycopg.connect(desk.cluster.url(), autocommit=True) as database:
            with_a_service = Caller(desk, database)
            for number in rounds:
                trouble.Trouble(with_a_service, service).round(f"Delivery {number}")
            for number in rounds:
                trouble.after_a_restore(with_a_service, f"stray-{number}")

    times = on_the_ledger.times | with_a_service.times
    return {
        "calls": {name: summary(ms[WARM_UP:]) for name, ms in times.items()},
        "sent": list((on_the_ledger.sent | with_a_service.sent).values()),
    }
