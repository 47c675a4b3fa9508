"""Which models a noun phrase allows."""

from collections.abc import Iterable, Sequence

from loans.reading.builtin.index import Index
from loans.reading.builtin.lexicon import Term, lexicon
from loans.reading.builtin.spelling import is_arabic
from loans.reading.builtin.tokens import Token

_HOSTS = ("computer", "tablet", "phone", "projector")


def head_of(phrase: Sequence[Token]) -> Token | None:
    """The noun that the others describe: the last in English, the first in Arabic."""
    nouns = [token for token in phrase if token.tag == "NOUN" and token.value.kinds]
    if not nouns:
        return None
    return nouns[0] if is_arabic(nouns[0].word) else nouns[-1]


def match(index: Index, phrase: Sequence[Token], purpose: Sequence[Token] = ()) -> set[int]:
    """Words of the `purpose` choose among the fits, but never rule them all out."""
    head = head_of(phrase)
    required: set[str] = set()
    served: set[str] = set()
    for token in phrase:
        if token.tag == "NOUN" and head and token.value.kinds and not _same_kind(token, head):
            served |= {token.value.kinds[0]}
        elif token.tag in ("NOUN", "BRAND", "QUALITY"):
            required |= token.value.features
    hints = _features(token for token in phrase if token.tag in ("HINT", "PLAIN"))
    hints += _spelt_features(head) if head else []
    hints += _features(purpose)
    defaults = [kind for token in phrase if token.tag == "BRAND" for kind in token.value.kinds]

    kinds = _agreed_kinds(phrase, head) if head else defaults
    # "سماعات" are headphones, unless they are for a party.
    suited = [token.value.kinds[0] for token in purpose if token.tag == "USE"][:1]
    # A "حامل لابتوب" is the stand that names a laptop, and not a tripod.
    suited += [k for k in kinds if any(index.of_kind(k) & index.having(s) for s in served)]
    for kind in sorted(kinds, key=lambda kind: kind not in suited):
        fits = _narrowed(index, set(index.of_kind(kind)), required)
        particular = kind in lexicon().assorted
        if particular:
            fits = _narrowed(index, fits, {"audio", "power"}.intersection(_features(phrase)))
        for other in served:
            # A charger for a laptop will not do for a phone; a tripod that names nothing will.
            likeliest = kind == kinds[0] and (kind != "tripod" or other == "phone")
            certain = len(kinds) == 1 or (likeliest and other in _HOSTS)
            universal = not particular and (certain or other == "camera")
            fits = fits & index.having(other) or (
                fits - index.having("~serves") if universal else set()
            )
        asked = required | {hint for hint in hints if fits & index.having(hint)}
        if fits := index.plain(fits, kind, asked, named=bool(required)):
            # A TV that is filed under "Displays" counts as a monitor, and is still the TV.
            return prefer(index, fits, [*hints, *(kinds[:1] if kind != kinds[0] else ())])
    if head or not required:
        return set()
    first = min(required, key=lambda feature: len(index.having(feature)))
    return prefer(index, _narrowed(index, set(index.having(first)), required), hints)


def match_term(index: Index, term: Term, context: Sequence[Token]) -> set[int]:
    return match(index, [Token("NOUN", 0, 0, value=term)], devices_in(context))


def devices_in(tokens: Sequence[Token]) -> list[Token]:
    """The phones, laptops and connectors around an accessory, which say what it has to fit."""
    return [token for token in tokens if token.tag in ("NOUN", "BRAND", "QUALITY")]


def prefer(index: Index, fits: set[int], features: Iterable[str]) -> set[int]:
    for feature in features:
        fits = fits & index.having(feature) or fits
    return fits


def is_one_kind(index: Index, fits: set[int]) -> bool:
    """False for a bare "Sony" that may be a camera or headphones."""
    kinds = index.titles[min(fits)].kinds
    return len(fits) == 1 or any(fits <= index.of_kind(kind) for kind in kinds)


def belong_together(index: Index, first: Token, second: Token) -> bool:
    """Whether two nouns in a row are one thing ("laptop charger") or two ("laptop projector")."""
    head, other = (first, second) if is_arabic(first.word) else (second, first)
    if not head.value.kinds or not other.value.kinds or _same_kind(head, other):
        return True
    kind = head.value.kinds[0]
    if not index.of_kind(kind).isdisjoint(index.having(other.value.kinds[0])):
        return True
    return kind in lexicon().accessories and other.value.kinds[0] not in lexicon().accessories


def _same_kind(first: Token, second: Token) -> bool:
    return not set(first.value.kinds).isdisjoint(second.value.kinds)


def _agreed_kinds(phrase: Sequence[Token], head: Token) -> list[str]:
    """ "VR headset": where two nouns name one thing, the kinds that both allow."""
    nouns = [token for token in phrase if token.tag == "NOUN" and _same_kind(token, head)]
    return [kind for kind in head.value.kinds if all(kind in noun.value.kinds for noun in nouns)]


def _narrowed(index: Index, fits: set[int], required: set[str]) -> set[int]:
    for feature in required:
        _, measured, unit = feature.partition("~")
        # A size can only rule models out if the catalogue states sizes of that sort.
        if not measured or not fits.isdisjoint(index.having(f"~{unit}")):
            fits = fits & index.having(feature)
    return fits


def _spelt_features(head: Token) -> list[str]:
    """Synonyms are seldom exact: a "laser level" is the level whose title says so, if one does."""
    said = (*head.value.kinds, *head.value.features)
    words = [word for word in head.word.split() if not any(word in name for name in said)]
    return [*words, *sorted(lexicon().features_within(head.word))]


def _features(tokens: Iterable[Token]) -> list[str]:
    features: list[str] = []
    for token in tokens:
        if isinstance(token.value, Term):
            features += sorted(token.value.features)
            features += token.value.kinds[:1] if token.tag == "NOUN" else ()
        elif token.tag == "PLAIN":
            features.append(token.word)
    return features
