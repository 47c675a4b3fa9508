"""The built-in reader, stage by stage."""

from datetime import datetime

from loans.reading.builtin import clauses, numbers, phrasing, when
from loans.reading.builtin.answers import merge_items
from loans.reading.builtin.items import read_items
from loans.reading.builtin.lexicon import Term, lexicon
from loans.reading.builtin.period import read_period
from loans.reading.builtin.sounds import recognise_names
from loans.reading.builtin.stories import mark_preamble
from loans.reading.builtin.tagging import tag
from loans.reading.builtin.tokens import Token, quote
from loans.reading.catalogue import Catalogue
from loans.reading.schema import Question, Reading

GRAMMAR_VERSION = "1"
_TERMS = clauses.THINGS | clauses.TEMPORAL


def parse(text: str, catalogue: Catalogue) -> list[Token]:
    if name := catalogue.model_named(text):
        # An option that was picked, which may be a bare number.
        return [Token("NOUN", 0, len(text), value=Term(features=frozenset({f"={name}"})))]
    tokens = tag(text, catalogue.index.names)
    for grammar in (numbers.grammar, *when.GRAMMARS, phrasing.grammar):
        tokens = grammar.apply(tokens)
    recognise_names(tokens, catalogue.index)
    clauses.mark_zones(tokens)
    mark_preamble(tokens)
    return tokens


def read(text: str, catalogue: Catalogue, now: datetime, earlier: Reading | None = None) -> Reading:
    """A draft, which the validator has yet to check."""
    tokens = parse(text, catalogue)
    items = read_items(text, tokens, catalogue.index)
    period = read_period(text, tokens, now, earlier or Reading())
    if earlier:
        merge_items(earlier, items, tokens, catalogue.index)
    questions = [*items.questions, *period.questions]
    for number in items.numbers[:1]:
        # With no date yet, the number is likelier to be one, and the dates are asked anyway.
        if period.start and period.end:
            data = {"words": quote(text, [number])}
            questions.append(Question(field="items", code="reading.unclear_number", data=data))
    reason = clauses.reason(text, tokens)
    if earlier and earlier.reason and (not reason or any(t.tag in _TERMS for t in tokens)):
        # In "a charger for my laptop too", the purpose is that item's and not the loan's.
        reason = earlier.reason
    return Reading(
        items=items.wanted,
        start_date=period.start,
        end_date=period.end,
        start_time=period.start_time,
        end_time=period.end_time,
        days=period.days,
        reason=reason,
        questions=questions,
        versions={"reader": f"builtin {GRAMMAR_VERSION}", "vocabulary": lexicon().version},
    )
