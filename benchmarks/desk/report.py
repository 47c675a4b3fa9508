"""The figures as Markdown tables, each set against its target."""

from collections.abc import Iterator
from typing import Any

Figures = dict[str, Any]
Row = list[str]

LOANS_A_SECOND, CALL_MS, SLOWER_PERCENT = 50, 50, 20


def tables(figures: Figures, worst: int) -> str:
    found = [
        [["Measure", "Result", "Target", ""], *_targets(figures)],
        list(_loans(figures)),
        list(_calls(figures, worst)),
        list(_exports(figures)),
        list(_commands(figures)),
        list(_rest(figures)),
        list(_soak(figures)),
    ]
    untimed = figures.get("untimed", [])
    notes = [f"Not timed: {'; '.join(untimed)}." if untimed else "", figures.get("machine", "")]
    return "\n\n".join(filter(None, [*(_markdown(rows) for rows in found if rows[1:]), *notes]))


def sizes(figures: Figures, part: str) -> dict[int, Any]:
    return dict(sorted((int(size), found) for size, found in figures.get(part, {}).items()))


def largest(figures: Figures, part: str) -> Any:
    return next(reversed(sizes(figures, part).values()), {})


def sent(figures: Figures) -> list[str]:
    """The method and address of each call that was timed on the largest desk."""
    return [call for part in ("reads", "writes") for call in largest(figures, part).get("sent", [])]


def calls_at(figures: Figures, size: int) -> dict[str, Any]:
    found = (sizes(figures, part).get(size, {}).get("calls", {}) for part in ("reads", "writes"))
    return {name: call for calls in found for name, call in calls.items()}


def _markdown(rows: list[Row]) -> str:
    return "\n".join(
        f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    )


def _at_most(title: str, value: float, most: float, unit: str, digits: int = 0) -> Row:
    verdict = "met" if value <= most else "**missed**"
    return [title, f"{value:,.{digits}f}{unit}", f"at most {most:,}{unit}", verdict]


def _targets(figures: Figures) -> Iterator[Row]:
    if rates := [found["per_second"] for found in sizes(figures, "loans").values()]:
        verdict = "met" if min(rates) >= LOANS_A_SECOND else "**missed**"
        title = "Whole loans a second, on the slowest desk"
        yield [title, f"{min(rates):.0f}", f"at least {LOANS_A_SECOND}", verdict]
        slower = 100 * (1 - rates[-1] / rates[0])
        yield _at_most("Slower on the largest desk than the smallest", slower, SLOWER_PERCENT, "%")
    if reads := sizes(figures, "reads"):
        worst: dict[str, float] = {}
        for size in reads:
            for name, call in calls_at(figures, size).items():
                worst[name] = max(call["p95"], worst.get(name, 0))
        title = f"Slowest of {len(worst)} pages and API calls on any desk, p95"
        yield _at_most(title, max(worst.values()), CALL_MS, " ms")
        slow = sum(p95 > CALL_MS for p95 in worst.values())
        yield _at_most(f"How many of them take over {CALL_MS} ms", slow, 0, "")
    if found := figures.get("decisions"):
        idle, polled = found["idle"], found["polled"]
        yield _at_most("Approval to `confirmed`, median", idle["confirmed"]["median"], 100, " ms")
        for what, title in (("answered", "A decision"), ("confirmed", "Approval to `confirmed`")):
            slower = 100 * (polled[what]["median"] / idle[what]["median"] - 1)
            yield _at_most(f"{title}, slower with 200 pages polling", slower, SLOWER_PERCENT, "%")
    if found := figures.get("rest"):
        yield _at_most("Warm start", found["start_seconds"], 10, " s", 1)
        yield _at_most("Idle memory (PSS)", sum(found["megabytes"].values()), 500, " MB")
        yield _at_most("Idle share of a core", sum(found["percent_of_a_core"].values()), 2, "%", 1)
    if found := sizes(figures, "imports"):
        (rows, few), (more_rows, many) = found.items()
        yield _at_most(f"Import of {rows:,} rows", few["seconds"], 5, " s", 1)
        yield _at_most("Its memory", few["megabytes"], 200, " MB")
        title = f"Import of {more_rows:,} rows ({many['megabytes']:.0f} MB), against that time"
        yield _at_most(title, many["seconds"] / few["seconds"], 12, "x", 1)


def _loans(figures: Figures) -> Iterator[Row]:
    roles = ["web", "worker", "database", "clients"]
    yield ["Loans on the desk", "Loans a second", *(f"CPU ms a loan: {role}" for role in roles)]
    for size, found in sizes(figures, "loans").items():
        rate = f"{found['per_second']:.0f} ({found['least']:.0f}-{found['most']:.0f})"
        yield [f"{size:,}", rate, *(f"{found['cpu_ms'][role]:.1f}" for role in roles)]


def _calls(figures: Figures, worst: int) -> Iterator[Row]:
    measured = {*sizes(figures, "reads"), *sizes(figures, "writes")}
    columns = {size: calls_at(figures, size) for size in sorted(measured)}
    yield ["p95 in ms, worst first", *(f"{size:,} loans" for size in columns), "Queries"]
    last = next(reversed(columns.values()), {})
    for name in sorted(last, key=lambda name: -last[name]["p95"])[:worst]:
        found = [calls.get(name, {}) for calls in columns.values()]
        queries = " / ".join(str(call["queries"]) for call in found if "queries" in call)
        yield [f"`{name}`", *(f"{call['p95']:.0f}" if call else "-" for call in found), queries]


def _exports(figures: Figures) -> Iterator[Row]:
    yield ["Export, on the largest desk", "Rows", "MB", "Seconds", "Server memory added, MB"]
    exports = largest(figures, "reads").get("exports", {})
    for name, found in sorted(exports.items(), key=lambda export: -export[1]["ms"])[:5]:
        amounts = [found["megabytes"], found["ms"] / 1000, found["memory_added"]]
        yield [f"`{name}`", f"{found['rows']:,}", *(f"{amount:.1f}" for amount in amounts)]


def _commands(figures: Figures) -> Iterator[Row]:
    columns, last = sizes(figures, "commands"), largest(figures, "commands")
    yield ["Seconds, worst first", *(f"{size:,} loans" for size in columns), "Most MB"]
    for name in sorted(last, key=lambda name: -last[name]["seconds"]):
        seconds = [f"{found[name]['seconds']:.1f}" for found in columns.values()]
        yield [f"`{name}`", *seconds, f"{last[name]['megabytes']:.0f}"]


def _rest(figures: Figures) -> Iterator[Row]:
    if found := figures.get("rest"):
        yield ["Idle", *found["megabytes"]]
        yield ["PSS, MB", *(f"{amount:.0f}" for amount in found["megabytes"].values())]
        yield ["% of a core", *(f"{share:.2f}" for share in found["percent_of_a_core"].values())]


def _soak(figures: Figures) -> Iterator[Row]:
    if readings := figures.get("soak"):
        yield ["Minute of the soak", *(str(minute + 1) for minute in range(len(readings)))]
        titles = {"loans": "Loans", "worker": "Worker, MB", "web": "Web, MB"}
        for name, title in (titles | {"queue_rows": "Queue rows", "queue_kb": "Queue, kB"}).items():
            yield [title, *(f"{reading[name]:,.0f}" for reading in readings)]
