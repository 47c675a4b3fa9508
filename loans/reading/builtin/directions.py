"""An adapter works one way: "VGA to HDMI" is not "HDMI to VGA"."""

from collections.abc import Sequence

from loans.reading.builtin.tokens import Token

_ENDS = ("BRAND", "QUALITY")


def directions(tokens: Sequence[Token]) -> set[str]:
    """A feature such as "vga>hdmi" for each "X to Y" among the words."""
    return {
        f"{source}>{target}"
        for first, link, last in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if first.tag in _ENDS and link.tag in ("TO", "LI", "LINK") and last.tag in _ENDS
        for source in first.value.features
        for target in last.value.features
        if source != target
    }


def opposite(direction: str) -> str:
    return ">".join(reversed(direction.split(">")))
