"""`make fuzz`: schemathesis against a scratch demo on loopback, with a token of each role."""

import argparse
import json
import subprocess
import sys

from tests.support.stack import Stack, toml

# The administrator goes last, since that token can stop the desk's work.
ROLES = ["staff", "supervisor", "desk", "admin"]
# Made-up identifiers would end nearly every call at a 404.
REAL_VALUES = {
    "reference": "SELECT reference FROM loans_loan",
    "body.items[*].model": "SELECT name FROM loans_equipmentmodel",
    "tag": "SELECT tag FROM loans_unit",
    "body.tag": "SELECT tag FROM loans_unit",
}
REAL_IDS = {
    "proposals": "SELECT id::text FROM approvals_proposal",
    "operations": "SELECT id::text FROM orchestration_operation",
    "runs": "SELECT id::text FROM orchestration_run",
    "equipment": "SELECT id FROM loans_equipmentmodel",
}


def configuration(desk):
    def mostly_from(name):
        return f'{{ dictionary = "{name}", probability = 0.7 }}'

    def values(query):
        return {"values": [value for (value,) in desk.sql(f"{query} ORDER BY 1 LIMIT 50")]}

    queries = [*REAL_VALUES.values(), *REAL_IDS.values()]
    names = {query: f"list{number}" for number, query in enumerate(queries)}
    text = toml({"dictionaries": {name: values(query) for query, name in names.items()}})
    text += "[parameters]\n"
    text += "".join(f'"{key}" = {mostly_from(names[q])}\n' for key, q in REAL_VALUES.items())
    for part, query in REAL_IDS.items():
        text += f'[[operations]]\ninclude-path-regex = "^/api/v1/{part}/"\n'
        text += f'parameters = {{ "path.id" = {mostly_from(names[query])} }}\n'
    return text


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `st run`.")
    parser.add_argument("--role", action="append", choices=ROLES)
    options, others = parser.parse_known_args()
    failed = False
    with Stack() as desk:
        desk.up("--demo")
        (desk.scratch / "schemathesis.toml").write_text(configuration(desk))
        for role in options.role or ROLES:
            print(f"As {role}", flush=True)
            command = [sys.executable, "-m", "schemathesis.cli", "run"]
            command += [f"{desk.url}/api/v1/schema/", "--seed=1", "--max-examples=20"]
            command += [f"--header=Authorization: {desk.api(role).headers['Authorization']}"]
            # A body can fit the schema and still break a rule, such as a period in the past.
            command += ["--checks=all", "--exclude-checks=positive_data_acceptance"]
            command += ["--suppress-health-check=all", "--warnings=off", *others]
            failed |= bool(subprocess.run(command, cwd=desk.scratch).returncode)
        errors = [line for line in desk.log().splitlines() if '"level":"error"' in line]
    print(f"Errors in the desk's log: {len(errors)}")
    for error in map(json.loads, errors):
        print(error["message"], error.get("exception", "")[-1000:], sep="\n")
    sys.exit(failed or bool(errors))


if __name__ == "__main__":
    main()
