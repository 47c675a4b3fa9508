"""Runs every benchmark, or the one that is named, with that one's own options."""

import argparse
import subprocess
import sys

MODULES = {
    "desk": "benchmarks.desk.measure",
    "engine": "benchmarks.engine",
    "reading": "benchmarks.reading",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("benchmark", nargs="?", choices=MODULES)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="--help lists them")
    asked = parser.parse_args()
    failed = False
    for name in [asked.benchmark] if asked.benchmark else MODULES:
        print(f"\n## {name.title()}\n", flush=True)
        failed |= bool(subprocess.call([sys.executable, "-m", MODULES[name], *asked.options]))
    sys.exit(failed)


main()
