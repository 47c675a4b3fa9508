"""Whether a charger, stand, cable or adapter suits what it is asked for."""

from dataclasses import replace

from loans.reading.builtin.directions import directions, opposite
from loans.reading.builtin.index import Index
from loans.reading.builtin.lexicon import Term
from loans.reading.builtin.matching import devices_in, head_of, match
from loans.reading.builtin.mentions import Mention
from loans.reading.builtin.spelling import is_arabic
from loans.reading.builtin.tokens import Token

_MADE_FOR_ONE_THING = {"charger", "battery", "stand"}


def check_accessories(tokens: list[Token], mentions: list[Mention], index: Index) -> None:
    for at, mention in enumerate(mentions):
        head = head_of(mention.tokens)
        if head is None or mention.has("TAG"):
            continue
        _check_direction(mention, index)
        _check_cable_or_adapter(tokens, mention, head, index)
        host = _host(tokens, mentions, at, head)
        if host and _MADE_FOR_ONE_THING.intersection(head.value.kinds):
            # A laptop's charger will not do for a camera.
            suitable = match(index, [head, host] if is_arabic(head.word) else [host, head])
            _keep(mention, mention.fits & suitable)


def _keep(mention: Mention, suitable: set[int]) -> None:
    """If nothing suits, what came close is offered in a question."""
    mention.doubtful |= not suitable
    mention.fits = suitable or mention.fits


def _check_direction(mention: Mention, index: Index) -> None:
    for way in directions(mention.tokens):
        _keep(mention, mention.fits - (index.having(opposite(way)) - index.having(way)))


def _check_cable_or_adapter(
    tokens: list[Token], mention: Mention, head: Token, index: Index
) -> None:
    """ "وصلة HDMI" may be either, unless the text says what it connects."""
    if directions(mention.tokens) or not {"adapter", "cable"} <= set(head.value.kinds):
        return
    cable = replace(head, value=Term(("cable",), head.value.features))
    cables = match(index, [cable if token is head else token for token in mention.tokens])
    connects = any(token.zone != "want" for token in devices_in(tokens))
    if mention.fits and cables - mention.fits and not connects:
        mention.fits, mention.doubtful = mention.fits | cables, True


def _host(tokens: list[Token], mentions: list[Mention], at: int, head: Token) -> Token | None:
    """The camera of "a camera and its charger" and "a charger for my camera"."""
    part = mentions[at]
    if at and (head.ending == "its" or tokens[part.first - 1].word in ("its", "their")):
        return head_of(mentions[at - 1].tokens)
    for other in mentions[at + 1 : at + 2]:
        between = [token.tag for token in tokens[part.after : other.first]]
        if between[:1] in (["FOR"], ["LI"]) and set(between[1:]) <= {"THE", "MY"}:
            return head_of(other.tokens)
    return None
