"""Equipment that is described by its use and not named: "something to measure how loud it is"."""

from collections import Counter

from loans.reading.builtin.index import Index
from loans.reading.builtin.lexicon import Term, lexicon
from loans.reading.builtin.matching import match_term
from loans.reading.builtin.spelling import forms, split
from loans.reading.builtin.tokens import Token


def described_uses(text: str, tokens: list[Token]) -> Counter[Term]:
    """Each use whose cues are in this stretch of the text, with the number of words that say so."""
    scores: Counter[Term] = Counter()
    if tokens:
        words = split(text[tokens[0].start : tokens[-1].end])
        stems = {form.stem for word in words for form in forms(word.text)}
        for term, cue in lexicon().uses:
            if cue <= stems:
                scores[term] += len(cue)
    return scores


def by_use(text: str, tokens: list[Token], index: Index) -> set[int]:
    best = described_uses(text, tokens).most_common(2)
    if not best or (len(best) == 2 and best[0][1] == best[1][1]):
        return set()
    return match_term(index, best[0][0], tokens)
