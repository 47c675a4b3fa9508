"""Tagged words, and rules that rewrite runs of them.

A rule's pattern is a regular expression whose letters are tags: "NUM OF? MONTH".
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True, eq=False)
class Token:
    tag: str
    start: int
    end: int
    word: str = ""
    value: Any = None
    definite: bool = False
    ending: str = ""
    # What the sentence is doing here; see clauses.py.
    zone: str = "want"


_letters: dict[str, str] = {}


def _letter(tag: str) -> str:
    return _letters.get(tag) or _letters.setdefault(tag, chr(0xF0000 + len(_letters)))


class Match:
    """The tokens that a pattern matched."""

    def __init__(self, tokens: list[Token], found: re.Match[str]) -> None:
        self._all, self._found = tokens, found
        self.tokens = tokens[found.start() : found.end()]

    def __getitem__(self, group: str) -> list[Token]:
        start, end = self._found.span(group)
        return self._all[start:end] if start >= 0 else []

    def values(self, *tags: str) -> list[Any]:
        return [token.value for token in self.tokens if token.tag in tags]

    def value(self, *tags: str) -> Any:
        return next(iter(self.values(*tags)), None)

    def has(self, *tags: str) -> bool:
        return any(token.tag in tags for token in self.tokens)

    def elsewhere(self, tag: str) -> bool:
        return any(token.tag == tag for token in self._all)

    def follows(self, *tags: str) -> bool:
        return any(token.tag in tags for token in self._all[: self._found.start()])

    @property
    def following(self) -> Token | None:
        return next(iter(self._all[self._found.end() :]), None)

    def into(self, tag: str, value: Any = None) -> list[Token]:
        first, last = self.tokens[0], self.tokens[-1]
        return [Token(tag, first.start, last.end, first.word, value)]


Rewrite = Callable[[Match], list[Token] | None]


class Grammar:
    """Rules, applied in the order in which they are declared. One that returns None declines."""

    def __init__(self) -> None:
        self._rules: list[tuple[re.Pattern[str], Rewrite]] = []

    def rule(self, *patterns: str) -> Callable[[Rewrite], Rewrite]:
        def declare(rewrite: Rewrite) -> Rewrite:
            for pattern in patterns:
                spelt = re.sub(r"[A-Z]{2,}", lambda tag: _letter(tag[0]), pattern)
                self._rules.append((re.compile(spelt.replace(" ", "")), rewrite))
            return rewrite

        return declare

    def apply(self, tokens: list[Token]) -> list[Token]:
        tokens = list(tokens)
        spelt = _spell(tokens)
        for pattern, rewrite in self._rules:
            position = 0
            while found := pattern.search(spelt, position):
                start, end = found.span()
                replacement = rewrite(Match(tokens, found))
                if replacement is None:
                    position = start + 1
                else:
                    tokens[start:end] = replacement
                    spelt = spelt[:start] + _spell(replacement) + spelt[end:]
                    position = start + len(replacement)
        return tokens


def _spell(tokens: list[Token]) -> str:
    return "".join(_letters.get(token.tag, "_") for token in tokens)


def tag_at(tokens: list[Token], index: int) -> str:
    """Beyond either end, the text has stopped."""
    return tokens[index].tag if 0 <= index < len(tokens) else "STOP"


def quote(text: str, tokens: list[Token]) -> str:
    return " ".join(text[tokens[0].start : tokens[-1].end].split())[:80]
