"""Tools for tuning, which work on the desk in LENDWRIGHT_HOME."""

import argparse
import json
import os

import django


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.desk", description=__doc__)
    tools = parser.add_subparsers(dest="tool", required=True)
    tools.add_parser("generate", help="fill an empty desk").add_argument("loans", type=int)
    tools.add_parser("credentials", help="headers that sign in as each role, as JSON")
    tools.add_parser("addresses", help="every GET with its headers and query count, as JSON")
    untimed = tools.add_parser("untimed", help="the URLs and methods that these leave out, as JSON")
    untimed.add_argument("sent", nargs="*", metavar="'METHOD PATH'")
    pages = tools.add_parser("pages", help="CPU time and queries of every GET, worst first")
    pages.add_argument("only", nargs="?", default="", help="a pattern for URL names, as ^desk:")
    pages.add_argument("--repeats", type=int, default=5)
    pages.add_argument("--sql", action="store_true", help="list each query, with its time")
    options = parser.parse_args()
    if not os.environ.get("LENDWRIGHT_HOME"):
        parser.error("set LENDWRIGHT_HOME to a scratch folder")

    os.environ["DJANGO_SETTINGS_MODULE"] = "lendwright.settings"
    os.environ["LENDWRIGHT_LOG_LEVEL"] = "error"
    django.setup()
    from benchmarks.desk import coverage, reads, tuning
    from benchmarks.desk.data.generate import generate

    if options.tool == "generate":
        generate(options.loans)
    elif options.tool == "credentials":
        print(json.dumps(reads.everyones_credentials()))
    elif options.tool == "addresses":
        print(json.dumps(tuning.addresses()))
    elif options.tool == "untimed":
        print(json.dumps(coverage.untimed(options.sent)))
    else:
        tuning.report(options.only, options.repeats, options.sql)


main()
