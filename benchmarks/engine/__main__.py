"""Runs Lendwright and its peers in turn on one PostgreSQL, and prints how they compare."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.engine import report
from benchmarks.engine.rig import CHECKOUT, Rig, peers_python

IN_PROCESS = ["long_run", "many_runs", "questions", "stored_bytes"]
ON_WORKER = ["queued", "idle"]
EVERYTHING = [*IN_PROCESS, *ON_WORKER, "redis", "slowed", "limits"]
# Fewer at once contend less for the interpreter; more at once hide a distant database.
PEERS = [
    ("DBOS", "4 threads", [*IN_PROCESS, *ON_WORKER]),
    ("DBOS", "32 threads", ["many_runs", "questions", "slowed"]),
    ("DBOS", "32 tasks", ["long_run", "many_runs", "questions", *ON_WORKER, "slowed"]),
    ("LangGraph", "4 threads", IN_PROCESS),
    ("LangGraph", "32 tasks", ["long_run", "many_runs", "questions", "slowed"]),
]


@dataclass(frozen=True)
class Entrant:
    name: str
    python: Path
    variant: str
    workloads: list[str]

    @property
    def label(self) -> str:
        return self.name if self.name == report.OURS else f"{self.name} {self.variant}"


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.engine", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=EVERYTHING, default=EVERYTHING)
    parser.add_argument("--repeats", default="3", help="samples per workload (default 3)")
    parser.add_argument("--no-peers", action="store_true", help="measure Lendwright alone")
    parser.add_argument("--peers", type=Path, default=CHECKOUT / ".venv-peers", metavar="VENV")
    parser.add_argument("--chart", type=Path, default=CHECKOUT / "build/engine.svg")
    return parser.parse_args()


def entrants(asked: argparse.Namespace) -> list[Entrant]:
    found = [Entrant(report.OURS, Path(sys.executable), "defaults", EVERYTHING)]
    if not asked.no_peers:
        python = peers_python(asked.peers)
        found += [Entrant(name, python, variant, work) for name, variant, work in PEERS]
    return found


def compare(rig: Rig, asked: argparse.Namespace) -> report.Samples:
    samples: report.Samples = defaultdict(dict)

    def take(
        who: Entrant, url: str, repeats: str, wanted: list[str], suffix: str, **env: str
    ) -> None:
        if wanted:
            print(f"{who.label}{suffix.replace('_', ', ')}: {', '.join(wanted)}", file=sys.stderr)
            arguments = [who.variant, url, repeats, *wanted]
            found = rig.measure(who.python, f"with_{who.name.lower()}", *arguments, url=url, **env)
            samples[who.label] |= {name + suffix: values for name, values in found.items()}

    for who in entrants(asked):
        url = rig.database(who.name.lower())
        wanted = [name for name in who.workloads if name in asked.only]
        take(who, url, asked.repeats, [n for n in wanted if n in IN_PROCESS + ON_WORKER], "")
        if "slowed" in wanted:
            with rig.slowed(url) as far:
                take(who, far, asked.repeats, ["many_runs"], "_slowed")
        if "redis" in wanted:
            if not shutil.which("redis-server"):
                print("redis-server is not installed, so its rows are left out.", file=sys.stderr)
                continue
            with rig.redis() as broker:
                take(who, url, asked.repeats, ON_WORKER, "_redis", CELERY_BROKER_URL=broker)
    return samples


def alone(rig: Rig, only: list[str]) -> dict[str, float]:
    url, limits = rig.database("lendwright"), {}
    if "slowed" in only:
        with rig.slowed(url) as far:
            limits |= rig.measure(sys.executable, "scale", "loop_lag", url=far)
    if "limits" in only:
        print("Lendwright: limits", file=sys.stderr)
        limits |= rig.measure(sys.executable, "scale", "limits", url=url)
    return limits


def setting(rig: Rig, asked: argparse.Namespace) -> str:
    facts = [
        f"{os.cpu_count()} cores ({platform.machine()})",
        f"Python {platform.python_version()}",
        f"PostgreSQL {rig.ask('SHOW server_version').split()[0]}",
        *(f"{name} {rig.ask(f'SHOW {name}')}" for name in ("fsync", "synchronous_commit")),
    ]
    if not asked.no_peers:
        listing = [peers_python(asked.peers), "-m", "pip", "freeze"]
        installed = subprocess.check_output(listing, text=True).split()
        facts += [p.replace("==", " ") for p in installed if p.startswith(("dbos=", "langgraph="))]
    return f"Median (least-most) of {asked.repeats}. {', '.join(facts)}."


def main() -> None:
    asked = options()
    with Rig() as rig:
        samples = compare(rig, asked)
        print(report.tables(samples, alone(rig, asked.only)), setting(rig, asked), sep="\n\n")
    if not asked.no_peers:
        asked.chart.parent.mkdir(parents=True, exist_ok=True)
        asked.chart.write_text(report.chart(samples))
        print(f"The chart is in {asked.chart}", file=sys.stderr)


if __name__ == "__main__":
    main()
