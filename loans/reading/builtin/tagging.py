"""Gives each word or phrase its tag: asset tags and model names first, then the lexicon."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from loans.reading.builtin.lexicon import CORRECTABLE, Found, Meaning, Phrases, Term, lexicon
from loans.reading.builtin.spelling import Word, forms, is_arabic, split
from loans.reading.builtin.tokens import Token

_MARKS = {
    **dict.fromkeys(".!?;", "STOP"),
    **dict.fromkeys(",():*•=", "COMMA"),
    **dict.fromkeys("+&", "AND"),
    **dict.fromkeys(("->", "→"), "TO"),
    "\n": "LINE",
    "-": "DASH",
    "/": "SLASH",
    "#": "LABEL",
}
_SHAPES = (
    (re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?/\d\d?"), "DIGITDATE"),
    (re.compile(r"\d\d?\.\d|0\.\d\d"), "DECIMAL"),
    (re.compile(r"\d\d?[:.h]\d\d"), "CLOCK"),
    (re.compile(r"\.\.+"), "COMMA"),
    (re.compile(r".+@.+|https?:.+"), "PLAIN"),
)
_RANGE_STARTS = {"NUM", "ORD", "CLOCK", "HALF", "WEEKDAY", "MONTH", "DIGITDATE", "OFFSET", "NOON"}
_COUNTED = {"MONTH", "SPAN", "HALF", "OCLOCK"}
_ORDINALS = ("st", "nd", "rd", "th")
_LONGEST_NAME = 7


@dataclass
class Names:
    """What one desk adds to the lexicon. Keys are squashed."""

    phrases: Phrases = field(default_factory=Phrases)
    aliases: Phrases = field(default_factory=Phrases)
    codes: Mapping[str, Term] = field(default_factory=dict)
    tags: Mapping[str, str | None] = field(default_factory=dict)
    tag_prefixes: frozenset[str] = frozenset()


def tag(text: str, names: Names | None = None) -> list[Token]:
    """Without `names`, as for a catalogue's own titles, nothing is taken for a typo."""
    words = split(text)
    return _tag_words(_corrected(words, names) if names else words, names or _NO_NAMES)


_NO_NAMES = Names()
_NAMING = {
    "WORD",
    "PLAIN",
    "NOUN",
    "BRAND",
    "QUALITY",
    "HINT",
    "DEVICE",
    "EVENT",
    "PLACE",
    "PEOPLE",
}


def can_name_equipment(phrase: str) -> bool:
    """False for "Monday", "two" or "the", which as an alias would spoil every other request."""
    return any(token.tag in _NAMING for token in tag(phrase))


def _tag_words(words: list[Word], names: Names) -> list[Token]:
    texts = [word.text for word in words]
    tokens: list[Token] = []
    position = 0
    while position < len(words):
        length, found = _next(words, texts, position, names, tokens)
        if words[position].hyphenated and tokens and found and _is_range(tokens[-1], found[0]):
            tokens.append(Token("DASH", tokens[-1].end, found[0].start))
        tokens += found
        position += length
    return tokens


def _next(
    words: list[Word], texts: list[str], position: int, names: Names, before: list[Token]
) -> tuple[int, list[Token]]:
    word = words[position]
    if word.text in _MARKS:
        return 1, [Token(_MARKS[word.text], word.start, word.end, word.text)]
    labelled = bool(before) and before[-1].tag == "LABEL"
    candidates = (
        _asset_tag(words, position, names, labelled),
        names.aliases.longest(texts, position),
        lexicon().phrases.longest(texts, position),
        _code(words, position, names),
        names.phrases.longest(texts, position),
    )
    found = max(filter(None, candidates), key=lambda found: found.length, default=None)
    if found is None:
        return 1, _by_shape(word, names)
    form, (tag, value, _) = found.form, found.meaning
    end = words[position + found.length - 1].end
    spelt = " ".join([form.stem, *texts[position + 1 : position + found.length]])
    prefixes = [Token(prefix, word.start, word.start) for prefix in form.prefixes]
    # A question that quotes the word leaves out its "and".
    start = word.start + ("AND" in form.prefixes)
    return found.length, [
        *prefixes,
        Token(tag, start, end, spelt, value, form.definite, form.ending),
    ]


def _runs(words: list[Word], position: int) -> list[tuple[int, str]]:
    """The squashed runs of words that start here, longest first."""
    runs, squashed = [], ""
    for length, word in enumerate(words[position : position + _LONGEST_NAME], 1):
        if word.text in _MARKS and word.text not in "/.+":
            break
        if word.text not in _MARKS:
            squashed += "".join(filter(str.isalnum, word.text))
            runs.append((length, squashed))
    return runs[::-1]


def _is_deliberate(words: list[Word], position: int, length: int) -> bool:
    """False for neighbours that only happen to spell a name: "a 7 day loan", "cam 1 May"."""
    run = words[position : position + length]
    if all(word.hyphenated for word in run[1:]):
        return True
    phrases, texts = (
        lexicon().phrases,
        [word.text for word in words[position : position + length + 2]],
    )
    first = phrases.longest(texts, 0)
    if first and first.meaning.tag not in ("NOUN", "BRAND", "QUALITY", "HINT", "PLAIN"):
        return False
    if run[-1].text.isdigit() and len(texts) > length:
        following = phrases.longest(texts, length)
        ranged = following and following.meaning.tag in ("TO", "UNTIL") and texts[-1][0].isdigit()
        if int(run[-1].text[:9]) <= 31 and (ranged or words[position + length].hyphenated):
            return False
        if following and following.meaning.tag in _COUNTED:
            # In "Quest 3 March 5" the month has a day of its own.
            return following.meaning.tag == "MONTH" and texts[-1][0].isdigit()
    return True


def _asset_tag(words: list[Word], position: int, names: Names, labelled: bool) -> Found | None:
    form = forms(words[position].text)[0]
    for length, key in _runs(words, position):
        if key.isdigit() and not labelled and not (key.startswith("00") or len(key) > 4):
            continue
        if key.isalpha() and length == 1 and lexicon().phrases.knows(key):
            continue
        run = words[position : position + length]
        if key in names.tags and _is_deliberate(words, position, length):
            return Found(length, Meaning("TAG", names.tags[key]), form)
        looks_like_one = key[-2:].isdigit() and key.rstrip("0123456789") in names.tag_prefixes
        if looks_like_one and key not in names.codes and all(w.hyphenated for w in run[1:]):
            return Found(length, Meaning("TAG"), form)
    return None


def _code(words: list[Word], position: int, names: Names) -> Found | None:
    for length, key in _runs(words, position):
        form = forms(words[position].text)[0]
        if key not in names.codes and re.search(r"\d[a-z]?s$", key):
            key, form = key[:-1], form._replace(ending="many")
        if key not in names.codes or not _is_deliberate(words, position, length):
            continue
        if key.isdigit() and not (length == 2 and words[position + 1].hyphenated):
            continue
        return Found(length, Meaning("BRAND", names.codes[key]), form)
    return None


def _by_shape(word: Word, names: Names) -> list[Token]:
    text, start, end = word.text, word.start, word.end
    if text.isdecimal() and len(text) < 10:
        return [Token("NUM", start, end, text, int(text))]
    for shape, tag in _SHAPES:
        if shape.fullmatch(text):
            return [Token(tag, start, end, text)]
    parts = re.fullmatch(r"(\d+)([a-z]+)|([a-z]+)(\d+)", text)
    if parts and _joins_numbers(parts[2] or parts[3]):
        first, second = filter(None, parts.groups())
        middle = start + len(first)
        return _tag_words([Word(first, start, middle), Word(second, middle, end)], _NO_NAMES)
    if parts and parts[2] in _ORDINALS:
        return [Token("ORD", start, end, text, int(parts[1][:9]))]
    if not is_arabic(text):
        return [Token("WORD", start, end, text)]
    if re.fullmatch("ما?[يتنب]..+ش", text):
        # The colloquial negative wraps its verb: "متكونش".
        return [Token("NOT", start, end, text, "not")]
    # An unlisted Arabic word may still begin with "and" or "for".
    stems = [form for form in forms(text) if not form.ending and len(form.stem) > 2]
    known = [form for form in stems if form.stem in lexicon().phrases.words]
    form = min(known or stems, key=lambda form: len(form.stem), default=forms(text)[0])
    prefixes = [Token(prefix, start, start) for prefix in form.prefixes]
    return [*prefixes, Token("WORD", start, end, form.stem, definite=form.definite)]


def is_measure(word: str) -> bool:
    """ "5m", "10am" and "17th" are no model's name, whatever a title holds."""
    parts = re.fullmatch(r"\d+([a-z]+)", word)
    return bool(parts and (parts[1] in _ORDINALS or _joins_numbers(parts[1])))


def _joins_numbers(letters: str) -> bool:
    found = lexicon().phrases.longest([letters], 0)
    return bool(found and found.meaning.tag in {*_COUNTED, "UNIT", "TIMES", "PIECE", "PLACE"})


def _is_range(before: Token, after: Token) -> bool:
    if {before.tag, after.tag} == {"NUM", "MONTH"} and before.tag == "NUM":
        return False
    spelt_number = before.tag == "NUM" and not before.word.isdigit() and before.value >= 20
    return before.tag in _RANGE_STARTS and after.tag in _RANGE_STARTS and not spelt_number


def _corrected(words: list[Word], names: Names) -> list[Word]:
    """A correction stands if it completes a phrase: "gren screen", but not "greek" alone."""
    sources = (lexicon().phrases, names.phrases, names.aliases)
    texts = [_respelt(word.text, sources) for word in words]

    def is_supported(at: int) -> bool:
        """A catalogue may hold any name, one slip from any short word: "Garant" and "grant"."""
        if len(words[at].text) > 6 or lexicon().phrases.knows(texts[at]):
            return True
        beside = (text for text in (*texts[max(at - 1, 0) : at], *texts[at + 1 : at + 2]))
        found = (source.longest([text], 0) for text in beside for source in sources)
        return any(word and word.meaning.tag in ("NOUN", "BRAND") for word in found)

    def completes(at: int) -> bool:
        return any(
            (found := source.longest(texts, start))
            and found.length > at - start
            and found.meaning.tag in {*CORRECTABLE, "HINT"}
            for source in sources
            for start in range(max(at - 3, 0), at + 1)
        )

    return [
        word._replace(text=texts[at])
        if texts[at] != word.text and completes(at) and is_supported(at)
        else word
        for at, word in enumerate(words)
    ]


def _respelt(word: str, sources: tuple[Phrases, ...]) -> str:
    if len(word) < 4 or not word.isalpha() or any(source.knows(word) for source in sources):
        return word
    if any(form.stem in lexicon().not_typos for form in forms(word)):
        return word
    for form in forms(word):
        if len(form.stem) < (5 if is_arabic(word) else 4) or form.ending in ("mine", "its"):
            continue
        for source in sources:
            nearest = source.nearest(form.stem)
            if nearest and form.stem in word and _is_likely_slip(form.stem, nearest):
                return word.replace(form.stem, nearest)
    return word


def _is_likely_slip(typed: str, listed: str) -> bool:
    """Short words, and words that differ only in their ending, are mostly other real words."""
    if typed.endswith(("ing", "ed", "tion", "ly")) and typed[-2:] != listed[-2:]:
        return False
    if is_arabic(typed) and len(typed) < 7:
        return re.sub("[اويه]", "", typed) == re.sub("[اويه]", "", listed)
    if len(typed) < 5 or len(listed) < 5:
        return set(typed) <= set(listed)
    return True
