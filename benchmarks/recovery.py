"""How soon unknown outcomes clear: `python -m benchmarks.recovery`.

It runs `lendwright up` against the tests' second booking service, which promises only look-ups
and a settling time, and drives it through the REST API.
"""

import argparse
import time
from datetime import UTC, datetime, timedelta
from itertools import count

from tests.support.odd_service import OddService
from tests.support.stack import Stack, eventually

days = count(2)


def ask(stack: Stack) -> str:
    start = datetime.now(UTC) + timedelta(days=next(days))
    return stack.ask(start, start + timedelta(hours=2))


def states(stack: Stack) -> dict[str, str]:
    return dict(stack.sql("SELECT reference, state FROM loans_loan"))


def after_a_kill(stack: Stack, service: OddService) -> float:
    """The worker dies once the service has accepted, before the reply leaves."""
    reference, killed = ask(stack), []

    def kill() -> None:
        stack.kill("worker")
        killed.append(time.monotonic())

    service.after_write = kill
    stack.approve(reference)
    eventually(lambda: states(stack)[reference] == "confirmed", timeout=300)
    service.after_write = lambda: None
    return time.monotonic() - killed[0]


def after_an_outage(stack: Stack, service: OddService, size: int) -> float:
    """Each booking is accepted and answered with a 502, and so is each look-up."""
    references = [ask(stack) for _ in range(size)]

    def all_are(state: str) -> bool:
        return {s for r, s in states(stack).items() if r in references} == {state}

    service.failing = True
    for reference in references:
        stack.approve(reference)
    eventually(lambda: all_are("reconciling"), timeout=600, every=0.2)
    service.failing, back = False, time.monotonic()
    eventually(lambda: all_are("confirmed"), timeout=600, every=0.2)
    return time.monotonic() - back


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lease", type=float, default=5, help="seconds (5)")
    parser.add_argument("--kills", type=int, default=5)
    parser.add_argument("--unknown", type=int, default=40, help="outcomes in the outage (40)")
    options = parser.parse_args()
    with OddService() as service:
        table = {"kind": "http", "url": service.url, "lookup": True, "settles_within": 60}
        with Stack(lease_seconds=options.lease, destinations={"booking": table}) as stack:
            stack.stock().up()
            for _ in range(options.kills):
                seconds = after_a_kill(stack, service)
                print(f"Confirmed {seconds:.1f} s after the kill; the lease is {options.lease:g} s")
            seconds = after_an_outage(stack, service, options.unknown)
            print(f"{options.unknown} unknown outcomes cleared {seconds:.1f} s after the outage")
            loans = sorted(states(stack))
            assert sorted(booking["reference"] for booking in service.bookings) == loans
            print(f"{len(loans)} loans, each booked once, and nobody stepped in")


if __name__ == "__main__":
    main()
