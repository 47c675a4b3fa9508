"""The words that the reader knows, loaded once from `words/`."""

import hashlib
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from babel.dates import get_day_names, get_month_names
from rapidfuzz import process
from rapidfuzz.distance import OSA

from loans.reading.builtin.spelling import Form, forms, is_arabic, split, uninflected

WORDS = Path(__file__).parent.parent / "words"
_LOCALES = ("en", "en_GB", "ar", "ar_JO")
_EQUIPMENT_TABLES = {"things": "NOUN", "brands": "BRAND", "qualities": "QUALITY", "hints": "HINT"}
# Mistyped words are matched only to these: a wrong "not" or "ten" would do harm.
CORRECTABLE = {"NOUN", "BRAND", "QUALITY", "WEEKDAY", "MONTH", "OFFSET", "WANT"}


@dataclass(frozen=True, slots=True)
class Term:
    """What an equipment word says: the kinds it may be, likeliest first, and its features."""

    kinds: tuple[str, ...] = ()
    features: frozenset[str] = frozenset()


class Meaning(NamedTuple):
    tag: str
    value: Any = None
    ending: str = ""


class Found(NamedTuple):
    length: int
    meaning: Meaning
    form: Form


@dataclass(slots=True)
class _Node:
    meaning: Meaning | None = None
    following: dict[str, "_Node"] = field(default_factory=dict)


class Phrases:
    """Phrases by their words. The first meaning given to a phrase stands."""

    def __init__(self) -> None:
        self._root = _Node()
        self.words: set[str] = set()
        self._correctable: dict[str, set[str]] = defaultdict(set)

    def add(self, phrase: str, meaning: Meaning) -> None:
        node = self._root
        for word in split(phrase):
            node = node.following.setdefault(word.text, _Node())
            self.words.add(word.text)
            if meaning.tag in CORRECTABLE and len(word.text) > 3 and word.text.isalpha():
                self._correctable[word.text[0]].add(word.text)
        node.meaning = node.meaning or meaning

    def longest(self, words: Sequence[str], position: int) -> Found | None:
        best = None
        for form in forms(words[position]):
            node = self._root.following.get(form.stem)
            for length, meaning, ending in self._walk(node, words, position + 1, 1, form.ending):
                if (best is None or length > best.length) and _may_inflect(meaning, form):
                    if ending == "mine" and length > 1 and not words[position + 1].startswith("ال"):
                        # The dual loses its last letter before another noun: "بطاقتي ذاكرة".
                        ending = "two"
                    best = Found(length, meaning, form._replace(ending=ending or meaning.ending))
        return best

    def _walk(
        self, node: _Node | None, words: Sequence[str], position: int, length: int, ending: str
    ) -> Iterator[tuple[int, Meaning, str]]:
        if node is None:
            return
        if node.meaning:
            yield length, node.meaning, ending
        if node.following and position < len(words):
            if words[position] == "ال" and position + 1 < len(words):
                # The article stands apart before Latin letters: "نظارة الـVR".
                position, length = position + 1, length + 1
            for form in forms(words[position]):
                if "AND" not in form.prefixes:
                    # English marks the plural on a phrase's last word, Arabic on its first.
                    marked = ending if is_arabic(words[position - length]) else form.ending
                    child = node.following.get(form.stem)
                    yield from self._walk(child, words, position + 1, length + 1, marked)

    def knows(self, word: str) -> bool:
        return any(form.stem in self.words for form in forms(word))

    def nearest(self, word: str) -> str | None:
        """The listed word that is one slip away, or two for a long word."""
        slips = 2 if len(word) > 7 and not is_arabic(word) else 1
        choices = sorted(self._correctable.get(word[0], ()))
        match = process.extractOne(word, choices, scorer=OSA.distance, score_cutoff=slips)
        return match[0] if match and (match[1] < 2 or len(match[0]) > 7) else None


def _may_inflect(meaning: Meaning, form: Form) -> bool:
    if form.ending and meaning.tag in ("NUM", "ORD", "MONTH", "OFFSET", "NOT", "UNIT"):
        return False
    # Two letters after a prefix are too often the rest of some other word.
    return not (form.prefixes[-1:] in (("LI",), ("BI",)) and len(form.stem) < 3)


def _listed(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in re.split(r"[,،\n]", phrases) if phrase.strip()]


def _term(key: str) -> Term:
    """ "adapter|cable: hdmi" is an adapter or else a cable, with the feature "hdmi"."""
    kinds, _, features = key.rpartition(":")
    return Term(tuple(filter(None, kinds.split("|"))), frozenset(features.split()))


def _variants(
    listed: list[tuple[str, Meaning]], alike: dict[str, list[str]], plurals: dict[str, str]
) -> Iterator[tuple[str, Meaning]]:
    """Each phrase with its first word's synonyms, and with their plurals."""
    for phrase, meaning in listed:
        first, _, rest = phrase.partition(" ")
        for opening in [first, *alike.get(first, ())] if rest else ():
            head, _, tail = f"{opening} {rest}".partition(" ")
            if opening != first:
                yield f"{head} {tail}", meaning
            if head in plurals:
                yield f"{plurals[head]} {tail}", meaning._replace(ending="many")


class Lexicon:
    def __init__(self) -> None:
        self.phrases = Phrases()
        # A term, and the words that together describe its use.
        self.uses: list[tuple[Term, frozenset[str]]] = []
        # The same, for words that only choose among the sorts of a thing that is named.
        self.purposes: list[tuple[Term, frozenset[str]]] = []
        sources = {path: path.read_text("utf-8") for path in sorted(WORDS.rglob("*.toml"))}
        self.version = hashlib.sha256("".join(sources.values()).encode()).hexdigest()[:12]
        files = {path.stem: tomllib.loads(source) for path, source in sources.items()}

        kinds = files.pop("kinds")
        self.special = {kind: set(names.split()) for kind, names in kinds["special"].items()}
        self.unusual = {kind: set(names.split()) for kind, names in kinds["unusual"].items()}
        self.implied: dict[str, dict[str, str]] = kinds["implied"]
        self.accessories = set(kinds["accessories"].split())
        self.assorted = set(kinds["assorted"].split())
        self.everyday = {word.text for word in split(kinds["everyday"])}
        self.personal = set(kinds["personal"].split())
        self.pairs = set(kinds["pairs"].split())

        self.not_typos = {word.text for word in split(files.pop("not_typos")["words"])}

        self.in_arabic = {word: _listed(arabic) for word, arabic in files.pop("titles").items()}

        grammar, common = (files.pop("time"), files.pop("sentences")), files.pop("common")
        for file in grammar:
            self._add_grammar(file)
        self._add_calendar()
        listed = [entry for file in files.values() for entry in self._read_equipment(file)]
        for phrase, meaning in [*listed, *_variants(listed, kinds["alike"], kinds["plurals"])]:
            self.phrases.add(phrase, meaning)
        self._add_grammar(common)

    def features_within(self, phrase: str) -> set[str]:
        """What the words of a noun say on their own: the "network" of "network switch"."""
        found = (self.phrases.longest([word], 0) for word in phrase.split())
        return {
            feature
            for word in found
            if word and word.meaning.tag in ("QUALITY", "HINT")
            for feature in word.meaning.value.features
        }

    def _add_grammar(self, file: dict[str, Any]) -> None:
        for tag, entry in file.items():
            for key, phrases in (entry if isinstance(entry, dict) else {"": entry}).items():
                value = int(key) if key.lstrip("-").isdigit() else key
                for phrase in _listed(phrases):
                    self.phrases.add(phrase, Meaning(tag, value))

    def _add_calendar(self) -> None:
        for locale in _LOCALES:
            for tag, names in (("MONTH", get_month_names), ("WEEKDAY", get_day_names)):
                for width in ("wide", "abbreviated"):
                    for number, name in names(width, locale=locale).items():
                        self.phrases.add(name, Meaning(tag, number))

    def _read_equipment(self, file: dict[str, Any]) -> list[tuple[str, Meaning]]:
        listed = []
        for table, tag in _EQUIPMENT_TABLES.items():
            for key, phrases in file.get(table, {}).items():
                term = _term(f"{key}:" if tag == "NOUN" and ":" not in key else key)
                for phrase in _listed(phrases):
                    ending = "many" if phrase.endswith("*") else ""

                    listed.append((phrase.rstrip("*"), Meaning(tag, term, ending)))
        for table, cues in (("uses", self.uses), ("purposes", self.purposes)):
            for key, phrases in file.get(table, {}).items():
                term = _term(key if ":" in key else f"{key}:")
                # Cues that differ only in a verb's form are one cue.
                cues += dict.fromkeys(
                    (term, frozenset(uninflected(word.text) for word in split(cue)))
                    for cue in _listed(phrases)
                )
        return listed


@cache
def lexicon() -> Lexicon:
    return Lexicon()
