"""Equipment that is described by its use and not named: "something to measure how loud it is"."""

from collections import Counter
from functools import lru_cache
from itertools import takewhile

from loans.reading.builtin.clauses import TEMPORAL
from loans.reading.builtin.index import Index
from loans.reading.builtin.lexicon import Term, lexicon
from loans.reading.builtin.matching import is_one_kind, match_term
from loans.reading.builtin.spelling import forms, split, uninflected
from loans.reading.builtin.tokens import Token


def described_uses(text: str, tokens: list[Token], *, named: bool = False) -> Counter[Term]:
    """Each use whose cues are in this stretch of the text, with the number of words that say so."""
    return _uses_in(text[tokens[0].start : tokens[-1].end] if tokens else "", named)


@lru_cache(maxsize=8)
def _uses_in(stretch: str, named: bool) -> Counter[Term]:
    scores: Counter[Term] = Counter()
    stems = {uninflected(form.stem) for word in split(stretch) for form in forms(word.text)}
    for term, cue in [*lexicon().uses, *(lexicon().purposes if named else ())]:
        if cue <= stems:
            scores[term] += len(cue)
    return scores


def by_use(text: str, tokens: list[Token], index: Index) -> set[int]:
    best = described_uses(text, tokens).most_common(2)
    if not best or (len(best) == 2 and best[0][1] == best[1][1]):
        return set()
    return match_term(index, best[0][0], tokens)


def by_title_words(tokens: list[Token], index: Index) -> set[int]:
    """ "something to play a DVD", at a desk where only one kind of thing has that word."""
    own = [token for token in tokens if index.is_own_word(token)]
    translated = not all(index.having(token.word) for token in own)
    phrase = takewhile(lambda token: token.tag not in TEMPORAL, tokens)
    if translated and any(token.tag == "WORD" for token in phrase):
        return set()
    fits = [index.having(feature) for token in own for feature in token.value.features]
    shared = set(fits[0]).intersection(*fits) if fits else set()
    return shared if shared and is_one_kind(index, shared) else set()
