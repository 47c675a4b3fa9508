"""Reads one catalogue listing: what kind of thing it is, and the words that it answers to."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from loans.reading.builtin import numbers
from loans.reading.builtin.directions import directions
from loans.reading.builtin.lexicon import lexicon
from loans.reading.builtin.spelling import forms, is_arabic, split, squash
from loans.reading.builtin.tagging import is_measure, tag
from loans.reading.builtin.tokens import Token

_TERMS = ("NOUN", "BRAND", "QUALITY", "HINT")
_AFTER_THE_NOUN = ("ON", "FOR", "WITH", "COMMA", "DASH", "AND", "LI")


@dataclass(frozen=True)
class Title:
    kinds: frozenset[str]
    features: frozenset[str]
    # Other kinds that the title names: what a "laptop charger" is for.
    serves: frozenset[str]
    # Squashed spellings of the model's name and number, such as "90d" and "eos90d".
    codes: frozenset[str]
    # Words that the lexicon lacks, each with the tag that it earns here.
    new_words: tuple[tuple[str, str], ...]


@lru_cache(maxsize=4096)
def _tokens(text: str) -> tuple[Token, ...]:
    return tuple(numbers.grammar.apply(tag(text)))


@lru_cache(maxsize=50_000)
def read_title(name: str, title: str, manufacturer: str, category: str) -> Title:
    label, named, maker = _tokens(title or name), _tokens(name), _tokens(manufacturer)
    proper = {token.word for token in (*maker, *(named if title not in ("", name) else ()))}
    shelf = _shelf_nouns(_tokens(category))
    kinds, head = _kinds(label, named, shelf, proper)

    shelved = any(kinds & set(noun.value.kinds) for noun in shelf)
    tokens = [*label, *named, *maker, *(_tokens(category) if shelved else ())]
    terms = [token.value for token in tokens if token.tag in _TERMS]
    serves = {token.value.kinds[0] for token in label if token.tag == "NOUN"} - kinds
    words = [word.text for word in split(f"{title} {name} {manufacturer}")]
    features = {feature for term in terms for feature in term.features} | serves | set(words)
    features |= {atom for word in words for atom in re.findall(r"\d+|[a-z]{3,}", word)}
    # A bat for table tennis is not for tennis.
    sorts = [token for token in label if token.tag == "QUALITY" and " " in token.word]
    features -= {word for sort in sorts for word in sort.word.split() if word.isalpha()}
    features.update(*(sort.value.features for sort in sorts))
    compounds = [token.word for token in label if token.tag == "NOUN" and " " in token.word]
    features.update(*map(lexicon().features_within, compounds))
    features |= _implied(kinds, features) | directions(label)
    if not kinds:
        # Under "Projectors / Screens", a bare model number may be either.
        features |= {f"shelf:{t.value.kinds[0]}" for t in _tokens(category) if t.tag == "NOUN"}
    codes = _codes(name, title, manufacturer) | _short_names(label, manufacturer)
    if head or not kinds:
        codes |= {squash(title), squash(title).removeprefix(squash(manufacturer))} - {""}

    new_words = {
        word if word in proper else _singular(word): "BRAND" if word in proper else "QUALITY"
        for word in (token.word for token in tokens if token.tag == "WORD")
        if word.isalpha() and len(word) > 1
    }
    if head:
        new_words[head] = "NOUN"
    features |= {*new_words, *(f"#{code}" for code in codes)}
    return Title(
        frozenset(kinds),
        frozenset(features),
        frozenset(serves),
        frozenset(codes),
        tuple(new_words.items()),
    )


def _shelf_nouns(category: tuple[Token, ...]) -> list[Token]:
    """ "Laptops" says what its models are; "Camera Support" and "Adapters & Cables" do not."""
    nouns = [token for token in category if token.tag == "NOUN"]
    joined = any(token.tag in ("AND", "SLASH", "COMMA") for token in category)
    if joined or not nouns or (category[-1] is not nouns[-1] and not is_arabic(nouns[0].word)):
        return []
    return nouns[-1:]


def _kinds(
    label: tuple[Token, ...], named: tuple[Token, ...], shelf: list[Token], proper: set[str]
) -> tuple[set[str], str]:
    """The listing's kinds, and the unlisted word that names it, if there is one."""
    phrase: list[Token] = []
    for token in label:
        if token.tag in _AFTER_THE_NOUN and any(other.tag == "NOUN" for other in phrase):
            break
        phrase.append(token)
    if phrase and is_arabic(phrase[0].word):
        phrase = [token for token in phrase if token.tag == "NOUN"][:1] or phrase[:1]
    nouns = [token for token in phrase if token.tag == "NOUN"]
    if nouns:
        # What follows a number is a size: "Sleeping Bag 3-Season".
        phrase = list(takewhile(lambda t: t.tag != "NUM" or t.start < nouns[-1].start, phrase))
    unlisted = [
        token
        for token in phrase
        if token.tag in (("WORD",) if nouns else ("WORD", "PLAIN", "DEVICE"))
        and token.word.isalpha()
        and len(token.word) > 2
        and token.word not in proper
        and token.start > (nouns[-1].start if nouns else -1)
    ]
    unlisted = [token for token in unlisted if token.tag != "DEVICE"]
    head = _singular(unlisted[-1].word) if unlisted else ""
    shelved = {token.value.kinds[0] for token in shelf}
    if nouns:
        possible = nouns[-1].value.kinds
        kinds = set(possible) & shelved or {possible[0]}
        if not head or kinds & shelved or nouns[-1].value.features:
            return kinds, ""
        return {head}, head
    by_name = {token.value.kinds[0] for token in named if token.tag == "NOUN"}
    return (by_name or shelved) | ({head} - {""}), head


def _singular(word: str) -> str:
    plural = word.isascii() and re.search("[^su]s$", word) and len(word) > 3
    return forms(word)[-1 if word.endswith(("ies", "xes", "ches")) else 1].stem if plural else word


def _implied(kinds: set[str], features: set[str]) -> set[str]:
    """Features that titles leave unsaid."""
    return {
        feature
        for kind in kinds
        for feature, unless in lexicon().implied.get(kind, {}).items()
        if not features & set(unless.split())
    }


def _short_names(label: tuple[Token, ...], manufacturer: str) -> set[str]:
    """ "oxygen meter" for a dissolved oxygen meter, since "meter" alone names nothing."""
    if not label or label[-1].tag != "NOUN" or not label[-1].word.isascii():
        return set()
    *sorts, last = label[-1].word.split()
    if not sorts or _tokens(last)[0].tag == "NOUN":
        return set()
    return {squash(word + last) for word in (*sorts[1:][-1:], manufacturer) if word}


def _codes(name: str, title: str, manufacturer: str) -> set[str]:
    words = [word.text for word in split(f"{manufacturer} {name}") if word.text[0].isalnum()]
    atoms = [re.findall(r"\d+|[^\W\d]+", word) for word in words]
    codes = {squash(name), squash(manufacturer + name)}
    for start in range(len(atoms)):
        run = [atom for word in atoms[start:] for atom in word][:5]
        codes |= {
            code
            for length in range(2, len(run) + 1)
            if re.search(r"\d", code := "".join(run[:length])) and not code.isdigit()
        }
    codes |= {
        word.text for word in split(title) if re.fullmatch(r"[a-z]+\d\w*|\d+[a-z]\w*", word.text)
    }
    # The range of a zoom lens, unless it could be two days of a month.
    ranges = re.findall(r"\b(\d+)-(\d+)", f"{name} {title}")
    codes |= {low + high for low, high in ranges if int(high) > 31}
    return {code for code in codes if len(code) > 1 and not is_measure(code)}
