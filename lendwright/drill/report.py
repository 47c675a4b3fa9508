"""What the drill prints."""

import sys
import time
from collections import Counter

from lendwright.drill.plan import KINDS, POINTS, Fault
from lendwright.drill.verdict import Verdict

EXAMPLES = 5


class Progress:
    """One line that is rewritten on a terminal, and a line every few seconds elsewhere."""

    def __init__(self, promises: str, total: int) -> None:
        self._promises, self._total = promises, total
        self._began = self._shown = time.monotonic()
        self._live = sys.stdout.isatty()

    def show(self, finished: int, faults: int, found: int | None = None) -> None:
        """`found`, the number of findings, ends the round."""
        now, last = time.monotonic(), found is not None
        result = "" if not last else f"  {found} found" if found else "  clean"
        if last or now > self._shown + (0.2 if self._live else 10):
            self._shown = now
            print(
                f"  promises: {self._promises:<15}{finished:>6}/{self._total} loans"
                f"{faults:>5} faults{now - self._began:>6.0f} s{result}",
                end="\r" if self._live and not last else "\n",
                flush=True,
            )


def print_result(verdict: Verdict, loans: int, struck: Counter[Fault], seconds: float) -> None:
    print(
        f"\n{loans} loans and {struck.total()} faults in {seconds:.0f} s."
        f" The destination accepted {verdict.writes} bookings, changes and cancellations."
    )
    for kind, label in KINDS.items():
        ways = {fault.how: count for fault, count in struck.items() if fault.kind == kind}
        where = f", at {len(ways)} of {len(POINTS)} commit boundaries" if kind == "kill" else ""
        if ways:
            print(f"{sum(ways.values()):>7} {label}{where}")
    print()
    for name, lines in verdict.findings.items():
        print(f"{name + ':':<30}{len(lines):>5}")
        for line in lines[:EXAMPLES]:
            print(f"    {line}")
    print(f"{'Cases left for a person:':<30}{verdict.for_a_person:>5}")
    if verdict.overdue:
        print(f"    {verdict.overdue} only because no answer came for a minute: a busy machine?")
    print("\nThe promise held." if verdict.clean else "\nFAILED: the promise did not hold.")
