"""Numbers that stand apart from their item: "headphones x4", "make that three", "one each"."""

from loans.reading.builtin.mentions import Mention
from loans.reading.builtin.tokens import Token, tag_at

_PRONOUNS = ("one", "both", "single", "واحد", "واحده", "وحده")
_PADDING = ("COMMA", "DASH", "PLAIN", "ONLY", "SUBJECT", "WANT", "PLEASE", "BUT")


def settle_quantities(
    tokens: list[Token], mentions: list[Mention], wanted: list[Mention]
) -> list[Token]:
    """Gives each loose number to its item, and returns those that nothing explains."""
    used = {at for mention in mentions for at in range(mention.first, mention.after)}
    unexplained = []
    for at, token in enumerate(tokens):
        if at in used or token.tag != "NUM" or token.zone not in ("want", "aside"):
            continue
        before = at - 1
        while tag_at(tokens, before) in _PADDING:
            before -= 1
        earlier = [mention for mention in wanted if mention.first < at]
        item = earlier[-1] if earlier else next(iter(wanted), None)
        marked = tag_at(tokens, before) in ("CORRECT", "COUNT", "TIMES") or tag_at(
            tokens, at + 1
        ) in ("PIECE", "TIMES")
        if token.zone == "aside" and not marked:
            continue
        if "EACH" in (tag_at(tokens, at + 1), tag_at(tokens, at + 2)) and wanted:
            for mention in wanted:
                if mention.count is None:
                    _set(mention, token.value)
        elif item and marked:
            _set(item, token.value)
        elif item and item.count is None and _trails(tokens, item, before, at):
            _set(item, token.value)
        elif (
            token.word not in _PRONOUNS
            and tag_at(tokens, before) != "LABEL"
            and len(token.word) < 5
        ):
            unexplained.append(token)
    _share_out(tokens, wanted)
    return unexplained


def _set(mention: Mention, count: int) -> None:
    mention.count, mention.uncounted = count, False


def _trails(tokens: list[Token], item: Mention, before: int, at: int) -> bool:
    """ "laptops (3)" and "لابتوب واحد" count; "Quest 2" and "Canon 80" name another model."""
    if tag_at(tokens, at + 1) in ("WORD", "EVENT", "COURSE", "PLACE"):
        return False
    if item.uncounted:
        return True
    last = item.tokens[-1]
    digits_after_a_name = at == item.after and tokens[at].word.isdigit()
    if digits_after_a_name and (last.tag != "NOUN" or last.value.features - {"laptop"}):
        return False
    return before == item.after - 1 and tokens[at].value <= 50


def _share_out(tokens: list[Token], wanted: list[Mention]) -> None:
    """ "Two cameras, each with a tripod" and "a laptop each for twelve students"."""
    people = [token.value for token in tokens if token.tag == "PEOPLE" and token.value]
    for position, mention in enumerate(wanted):
        previous = wanted[position - 1] if position else None
        around = [token.tag for token in tokens[max(mention.first - 3, 0) : mention.after + 2]]
        if "EACH" in around and "SPAN" not in around:
            each = max(mention.first - 3, 0) + around.index("EACH")
            after = each >= mention.after
            if after and tag_at(tokens, each + 1) == "WITH":
                continue
            if (
                not after
                and previous
                and each <= previous.after
                and tag_at(tokens, each + 1) != "WITH"
            ):
                continue
            if tag_at(tokens, each - 1) == "NUM" and not (after and people):
                continue
            by_people = people and (not previous or "PEOPLE" in around or not previous.count)
            times = people[0] if by_people else previous.count if previous else None
            if times:
                _set(mention, (mention.count or 1) * times)
            else:
                mention.uncounted = True
        elif mention.uncounted and previous and previous.count and "WITH" in around[:3]:
            _set(mention, previous.count)
