"""Names from the catalogue that are typed in Arabic letters: "نينتندو" for Nintendo."""

from loans.reading.builtin.index import Index
from loans.reading.builtin.lexicon import Term
from loans.reading.builtin.matching import match
from loans.reading.builtin.spelling import is_arabic, sound
from loans.reading.builtin.tokens import Token


def recognise_names(tokens: list[Token], index: Index) -> None:
    """A short name must stand beside a noun that it fits, since many words share few consonants."""
    for position, token in enumerate(tokens):
        if token.tag != "WORD" or not is_arabic(token.word):
            continue
        consonants = sound(token.word)
        names = sorted(index.sounds.get(consonants, ()))
        before = tokens[position - 1]
        if position and before.tag in ("NOUN", "BRAND") and len(consonants) > 1:
            fits = match(index, [before]) if names else set()
            names = [name for name in names if fits & index.having(name)]
        elif len(consonants) < 4:
            continue
        if names:
            token.tag, token.value = "BRAND", Term(features=frozenset(names[:1]))
