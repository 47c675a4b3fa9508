"""The samples as Markdown tables and as a chart."""

from dataclasses import dataclass
from statistics import median
from xml.sax.saxutils import escape

# Contender, then workload, then the samples.
Samples = dict[str, dict[str, list[float]]]

OURS = "Lendwright"
PEERS = ("DBOS", "LangGraph")


@dataclass(frozen=True)
class Row:
    workload: str
    title: str
    unit: str
    target: float | None
    # The peers' workload to compare with, where only Lendwright has this variant.
    against: str = ""

    @property
    def more_is_better(self) -> bool:
        return self.unit == "runs/s"


ROWS = [
    Row("long_run", "One run of 1,000 steps", "ms a step", 2),
    Row("many_runs", "500 runs of 5 steps, up to 32 at once", "runs/s", 10),
    Row("questions", "300 runs that wait for an answer", "runs/s", 5),
    Row("queued", "500 runs on a worker, default broker", "runs/s", 5),
    Row("queued_redis", "500 runs on a worker, Redis", "runs/s", 5, "queued"),
    Row("idle", "One run on an idle worker, default broker", "ms", 2),
    Row("idle_redis", "One run on an idle worker, Redis", "ms", 2, "idle"),
    Row("stored_bytes", "Stored per step", "bytes", 1),
    Row("many_runs_slowed", "500 runs of 5 steps, database 2 ms away", "runs/s", None),
]
LIMITS = [
    ("bare_commit", "A bare commit of one row through Django, for scale", " ms", None),
    ("late_step", "Cost of step 10,000 against step 100", "x", 1.2),
    ("waiting_megabytes", "Worker memory added by 100,000 waiting runs", " MB", 10),
    ("waiting_threads", "Worker threads added by 100,000 waiting runs", "", 0),
    ("idle_cpu", "An idle worker with those runs waiting", "% of a core", 1),
    ("beside_slow_calls", "A new run beside 200 runs in 10-second calls", " ms", 1000),
    ("loop_lag", "Event loop delay at p95, database 2 ms away", " ms", None),
]


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def best(samples: Samples, name: str, row: Row) -> tuple[str, list[float]] | None:
    """A peer is shown in whichever of its variants did better."""
    workload = row.workload if name == OURS else row.against or row.workload
    variants = [
        (v, s[workload]) for v, s in samples.items() if v.startswith(name) and workload in s
    ]
    choose = max if row.more_is_better else min
    return choose(variants, key=lambda variant: median(variant[1]), default=None)


def ratio(samples: Samples, row: Row) -> float | None:
    ours = best(samples, OURS, row)
    peers = [median(found[1]) for name in PEERS if (found := best(samples, name, row))]
    if not ours or not peers:
        return None
    return median(ours[1]) / max(peers) if row.more_is_better else min(peers) / median(ours[1])


def _cell(found: tuple[str, list[float]] | None) -> str:
    if found is None:
        return "-"
    variant, values = found
    spread = f" ({number(min(values))}-{number(max(values))})" if len(values) > 1 else ""
    return f"{number(median(values))}{spread} {variant.partition(' ')[2]}".strip()


def _verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else 'MISSED'}"


def tables(samples: Samples, limits: dict[str, float]) -> str:
    lines = [["Workload", "Unit", OURS, *PEERS, "Against the best peer", "Target"], ["---"] * 7]
    for row in ROWS:
        cells = [_cell(best(samples, name, row)) for name in (OURS, *PEERS)]
        if (times := ratio(samples, row)) is not None:
            goal = _verdict(f"{row.target}x", times >= row.target) if row.target else "-"
            lines.append([row.title, row.unit, *cells, f"{times:.1f}x", goal])
        elif cells[0] != "-":
            lines.append([row.title, row.unit, *cells, "-", "-"])
    if limits:
        lines += [[], ["Lendwright alone", "Measured", "Limit"], ["---"] * 3]
    for name, title, unit, most in LIMITS:
        if name in limits:
            goal = "-" if most is None else _verdict(f"{most:,}{unit}", limits[name] <= most)
            lines.append([title, f"{number(limits[name])}{unit}", goal])
    return "\n".join(f"| {' | '.join(line)} |" if line else "" for line in lines)


def chart(samples: Samples) -> str:
    """One bar per workload: how many times better than the best peer, with the target marked."""
    bars = [(row, times) for row in ROWS if (times := ratio(samples, row))]
    left, span, pitch = 300, 400, 30
    scale = span / max([10, *(times for _, times in bars)])
    height = pitch * len(bars) + 76
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 780 {height}" role="img" '
        'font-family="system-ui, sans-serif" font-size="13" fill="#1f2933">',
        "<title>Lendwright against the better of DBOS and LangGraph</title>",
        f'<rect width="780" height="{height}" fill="#fff"/>',
        '<text x="16" y="24" font-size="15" font-weight="600">'
        "Times better than the better of DBOS and LangGraph</text>",
        f'<text x="{left}" y="{height - 12}" fill="#52606d">'
        "Grey: the best peer, 1x. Orange mark: the target.</text>",
    ]
    for index, (row, times) in enumerate(bars):
        y = 44 + index * pitch
        end = left + max(times, row.target or 0) * scale + 8
        parts += [
            f'<text x="{left - 10}" y="{y + 14}" text-anchor="end">{escape(row.title)}</text>',
            f'<rect x="{left}" y="{y}" width="{times * scale:.1f}" height="14" fill="#1f6feb"/>',
            f'<rect x="{left}" y="{y + 15}" width="{scale:.1f}" height="6" fill="#9aa5b1"/>',
            f'<text x="{end:.1f}" y="{y + 12}" font-weight="600">{times:.1f}x</text>',
        ]
        if row.target:
            x = left + row.target * scale - 1
            parts.append(f'<rect x="{x:.1f}" y="{y - 3}" width="2" height="26" fill="#e8590c"/>')
    return "\n".join([*parts, "</svg>\n"])
