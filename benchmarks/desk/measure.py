"""Measures the desk through HTTP, with real workers, on generated desks of three sizes."""

import argparse
import json
import os
import platform
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import Any

import psutil

from benchmarks.desk import chart, report
from benchmarks.desk.parts import commands, decisions, loans, pages, writes
from benchmarks.desk.rig import Desk, generated
from tests.support.stack import CHECKOUT

AT_EACH_SIZE = {
    "reads": pages.reads,
    "commands": commands.commands,
    "loans": loans.throughput,
    "writes": writes.writes,
}
ON_THE_LARGEST = {"rest": commands.rest, "decisions": decisions.decisions, "soak": loans.soak}
# In the order of running: the later ones add many loans, and `writes` changes the settings.
PARTS = ["rest", "reads", "commands", "decisions", "loans", "soak", "writes", "imports"]


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks desk", description=__doc__)
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 10_000, 100_000])
    parser.add_argument("--samples", type=int, default=20, help="how often each call is timed")
    parser.add_argument("--worst", type=int, default=15, help="how many calls to list")
    parser.add_argument(
        "--into",
        type=Path,
        default=CHECKOUT / "build",
        help="for the generated desks, the chart and the figures, which keep parts not run again",
    )
    return parser.parse_args()


def machine(desk: Desk) -> str:
    [(version,)] = desk.sql("SHOW server_version")
    durable = desk.sql("SELECT current_setting('fsync'), current_setting('synchronous_commit')")
    assert durable == [("on", "on")]
    return (
        f"{os.cpu_count()} cores ({platform.machine()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Python {platform.python_version()}, "
        f"PostgreSQL {version.split()[0]} with fsync and synchronous commit on."
    )


def main() -> None:
    asked = options()
    asked.into.mkdir(parents=True, exist_ok=True)
    file = asked.into / "desk.json"
    figures: dict[str, Any] = json.loads(file.read_text()) if file.exists() else {}

    def keep(**found: Any) -> None:
        figures.update(found)
        file.write_text(json.dumps(figures, indent=1))

    began, plan = time.monotonic(), {}
    for size in asked.sizes:
        offered = AT_EACH_SIZE | (ON_THE_LARGEST if size == max(asked.sizes) else {})
        if parts := {name: offered[name] for name in PARTS if name in {*asked.only} & {*offered}}:
            plan[size] = parts
    with ThreadPoolExecutor() as threads:
        sources = list(threads.map(generated, plan, repeat(asked.into / "desks")))
    for (size, parts), source in zip(plan.items(), sources, strict=True):
        with Desk(source, asked.samples) as desk:
            desk.up().settle()
            for name, part in parts.items():
                minutes = (time.monotonic() - began) / 60
                print(f"Minute {minutes:.1f}. {size:,} loans: {name}", file=sys.stderr)
                found = part(desk)
                desk.require_clean_log()
                if name in AT_EACH_SIZE:
                    found = figures.get(name, {}) | {str(size): found}
                keep(machine=machine(desk), **{name: found})
            if size == max(plan) and (sent := report.sent(figures)):
                keep(untimed=desk.tool("untimed", *sent))
    if "imports" in asked.only:
        keep(imports=commands.imports())
    print(report.tables(figures, asked.worst))
    if "reads" in figures and "loans" in figures:
        (asked.into / "desk.svg").write_text(chart.draw(figures))
        print(f"The chart and every figure are in {asked.into}", file=sys.stderr)


if __name__ == "__main__":
    main()
