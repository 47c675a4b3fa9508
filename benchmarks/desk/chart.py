"""Two panels: whole loans a second, and every call's time from the slowest to the fastest."""

from collections.abc import Iterator

from benchmarks.desk.report import CALL_MS, LOANS_A_SECOND, Figures, calls_at, sizes

TOP, BASE = 56, 256
SHADES = ["#9ec5fe", "#4d94f5", "#0b4fb3"]


def draw(figures: Figures) -> str:
    return "\n".join(
        [
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 780 300" role="img" '
            'font-family="system-ui, sans-serif" font-size="13" fill="#1f2933">',
            "<title>Whole loans a second, and the time of each page and API call</title>",
            '<rect width="780" height="300" fill="#fff"/>',
            *_loans(figures, left=16, width=230),
            *_calls(figures, left=320, width=440),
            "</svg>\n",
        ]
    )


def _text(x: float, y: float, text: object, anchor: str = "start", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {more}>{text}</text>'


def _frame(left: int, width: int, title: str, caption: str, target_y: float) -> Iterator[str]:
    yield _text(left, 24, title, more='font-size="15" font-weight="600"')
    yield _text(left + width / 2, BASE + 36, caption, "middle", 'fill="#52606d"')
    yield f'<path d="M{left} {BASE}h{width}" stroke="#9aa5b1"/>'
    yield f'<path d="M{left} {target_y:.0f}h{width}" stroke="#e8590c" stroke-dasharray="5 3"/>'


def _loans(figures: Figures, left: int, width: int) -> Iterator[str]:
    rates = {size: found["per_second"] for size, found in sizes(figures, "loans").items()}
    scale, pitch = (BASE - TOP) / max(LOANS_A_SECOND, *rates.values()), width / len(rates)
    for index, (size, rate) in enumerate(rates.items()):
        middle, top = left + pitch * (index + 0.5), BASE - rate * scale
        bar = f"M{middle:.0f} {BASE}V{top:.0f}"
        yield f'<path d="{bar}" stroke="{_shade(index)}" stroke-width="48"/>'
        yield _text(middle, top - 6, f"{rate:.0f}", "middle", 'font-weight="600"')
        yield _text(middle, BASE + 17, f"{size:,}", "middle")
    target = BASE - LOANS_A_SECOND * scale
    yield from _frame(left, width, "Whole loans a second", "Loans on the desk", target)
    yield _text(left + width + 4, target + 4, LOANS_A_SECOND, more='fill="#e8590c"')


def _calls(figures: Figures, left: int, width: int) -> Iterator[str]:
    lines = {
        size: sorted((call["p95"] for call in calls_at(figures, size).values()), reverse=True)
        for size in sizes(figures, "reads")
    }
    highest = max(CALL_MS, *(times[0] for times in lines.values()))
    scale = (BASE - TOP) / highest
    for index, (size, times) in enumerate(lines.items()):
        step, shade = width / (len(times) - 1), _shade(index)
        points = " ".join(
            f"{left + n * step:.0f},{BASE - ms * scale:.1f}" for n, ms in enumerate(times)
        )
        yield f'<polyline points="{points}" fill="none" stroke="{shade}" stroke-width="2"/>'
        x = left + 120 * index
        yield f'<path d="M{x} 40h16" stroke="{shade}" stroke-width="3"/>'
        yield _text(x + 20, 44, f"{size:,} loans")
    title, target = "Each page and API call: p95 in ms", BASE - CALL_MS * scale
    yield from _frame(left, width, title, "Slowest to fastest. Dashed lines are targets.", target)
    for ms in {0, CALL_MS // 2, CALL_MS, round(highest)}:
        yield _text(left - 6, BASE - ms * scale + 4, ms, "end")


def _shade(index: int) -> str:
    return SHADES[min(index, len(SHADES) - 1)]
