"""Numbers that stand apart from their item: "headphones x4", "make that three", "one each"."""

from itertools import pairwise

from loans.reading.builtin.lexicon import lexicon
from loans.reading.builtin.matching import head_of
from loans.reading.builtin.mentions import Mention
from loans.reading.builtin.tokens import Token, tag_at

_PRONOUNS = ("one", "both", "single", "واحد", "واحده", "وحده")
_FURTHER = ("another", "a spare", "a second", "an extra", "اخري", "اخر")
# "and the same for my colleagues" does not say how many times over.
_THE_SAME = ("the same for", "same for", "نفس الشي", "نفس الشيء")
_AS_MANY = ("their", "same number of", "نفس العدد من")
_AFTER_A_FURTHER_ONE = ("STOP", "COMMA", "DATE", "DATED", "ON", "FROM", "BECAUSE", "IF", "NUM")
_BY_SO_MANY = ("more", "extra", "fewer", "less", "اقل", "زياده")
_NOT_EQUIPMENT = ("EVENT", "COURSE", "PLACE")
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
        numbered = [mention for mention in earlier if (mention.count or 1) > 1]
        if tag_at(tokens, before) == "CORRECT" and len(numbered) == 1:
            # "Two cameras and a tripod. Sorry, three."
            item = numbered[0]
        marked = tag_at(tokens, before) in ("CORRECT", "COUNT", "TIMES") or tag_at(
            tokens, at + 1
        ) in ("PIECE", "TIMES")
        marked |= tag_at(tokens, at + 1) == "PAIR" and _comes_in_pairs(item)
        # "two fewer" is no new total.
        marked &= not any(other.word in _BY_SO_MANY for other in tokens[at + 1 : at + 2])
        # "We are interviewing two alumni."
        told = tag_at(tokens, at - 1) == "WORD" and tag_at(tokens, at + 1) in ("WORD", "PLAIN")
        told |= tag_at(tokens, at - 1) == "AT" and token.value > 24
        aside = token.zone == "aside" and tag_at(tokens, at + 1) not in ("COMMA", "STOP")
        if not marked and (aside or told or tag_at(tokens, at + 1) in _NOT_EQUIPMENT):
            continue
        if item and item.count == token.value and tag_at(tokens, at - 1) in ("WHOLE", "THE"):
            # "All three must be Dells."
            continue
        if earlier and tag_at(tokens, before) == "AND" and _counts_spares(tokens, at):
            _set(earlier[-1], (earlier[-1].count or 1) + token.value)
            continue
        if "EACH" in (tag_at(tokens, at + 1), tag_at(tokens, at + 2)) and wanted:
            for mention in wanted:
                if mention.count is None or marked:
                    _set(mention, (token.value == 1 and _sharers(tokens)) or token.value)
        elif item and (marked or (item.count is None and _trails(tokens, item, before, at))):
            _set(item, token.value)
        elif (
            token.word not in _PRONOUNS
            and tag_at(tokens, before) != "LABEL"
            and token.value < 10_000
            and not (token.word.startswith("0") and len(token.word) > 4)
        ):
            unexplained.append(token)
    _share_out(tokens, wanted)
    _one_more(tokens, wanted)
    return unexplained


def _counts_spares(tokens: list[Token], at: int) -> bool:
    """ "four laptops and two spares". `_one_more` reads "and one more"."""
    further = tag_at(tokens, at + 1) == "MORE" and tokens[at].word not in _PRONOUNS
    return further and tag_at(tokens, at + 2) in (*_AFTER_A_FURTHER_ONE, "FOR", "LI")


def _comes_in_pairs(item: Mention | None) -> bool:
    head = head_of(item.tokens) if item else None
    return head is not None and head.value.kinds[0] in lexicon().pairs


def _people(tokens: list[Token]) -> int | None:
    return next((token.value for token in tokens if token.tag == "PEOPLE" and token.value), None)


def _sharers(tokens: list[Token]) -> int | None:
    """The people, teams or rooms that get one each."""
    counts = (a.value for a, b in pairwise(tokens) if a.tag == "NUM" and b.tag in _NOT_EQUIPMENT)
    return _people(tokens) or next(counts, None)


def _set(mention: Mention, count: int) -> None:
    mention.count, mention.uncounted = count, False


def _trails(tokens: list[Token], item: Mention, before: int, at: int) -> bool:
    """ "laptops (3)" and "لابتوب واحد" count; "Quest 2" and "Canon 80" name another model."""
    if tag_at(tokens, at + 1) in ("WORD", "EVENT", "COURSE", "PLACE"):
        return False
    if item.uncounted:
        return True
    if item.counted and tokens[at].value != 1:
        # It is "a clicker" already.
        return False
    last = item.tokens[-1]
    digits_after_a_name = at == item.after and tokens[at].word.isdigit()
    if digits_after_a_name and (last.tag != "NOUN" or last.value.features - {"laptop"}):
        return False
    return before == item.after - 1 and tokens[at].value <= 50


def _share_out(tokens: list[Token], wanted: list[Mention]) -> None:
    """ "Two cameras, each with a tripod" and "laptops for twelve students"."""
    people = _people(tokens)
    times = None
    for previous, mention in zip([None, *wanted], wanted, strict=False):
        # "each with a card and a tripod"
        carried = times if previous and _is_next_in_each(tokens, previous, mention) else None
        times = None
        before = [token.tag for token in tokens[max(mention.first - 3, 0) : mention.first]]
        after = [token.tag for token in tokens[mention.after : mention.after + 5]]
        others = previous.count if previous else None
        # In "ومع كل وحدة حامل" the "one" is no count of the stand.
        if carried or _is_for_each(before, after) or (before[-1:], mention.count) == (["EACH"], 1):
            times = carried or (people if "PEOPLE" in before + after or not others else others)
            if times:
                _set(mention, (mention.count or 1) * times)
            else:
                mention.uncounted = True
        elif people and after[:1] in (["FOR"], ["LI"]) and _is_one_per_person(mention):
            _set(mention, people)
        elif previous and others and _goes_with_each(tokens, previous, mention):
            _set(mention, others)
        elif len(wanted) == 1 and len(mention.fits) > 1 and _asks_for_each_sort(tokens, mention):
            mention.doubtful = True
        elif mention.count is None and _is_for_several(mention, after, people):
            mention.uncounted = True


def _asks_for_each_sort(tokens: list[Token], mention: Mention) -> bool:
    """ "two phones, one of each"."""
    return any(a.word == "one of" and b.tag == "EACH" for a, b in pairwise(tokens[mention.after :]))


def _is_next_in_each(tokens: list[Token], previous: Mention, mention: Mention) -> bool:
    joined = [token.tag for token in tokens[previous.after : mention.first]] == ["AND"]
    return joined and (mention.count or 1) == 1 and not mention.definite


def _is_for_several(mention: Mention, after: list[str], people: int | None) -> bool:
    """ "A laptop for me and my colleague" and "لابتوب لعشرة طلاب": one to share, or one each?"""
    rest = after[1:] if after[:1] in (["FOR"], ["LI"]) else after
    head = head_of(mention.tokens)
    personal = head is not None and head.value.kinds[0] in lexicon().personal
    crowd = rest[:1] == ["NUM"] or (rest[:1] == ["PEOPLE"] and (people or 0) > 1)
    if personal and crowd and rest != after and not mention.counted:
        return True
    return rest[:2] == ["ME", "AND"] and rest[2:3] in (["MY"], ["LI"], ["PEOPLE"], ["WORD"])


def _goes_with_each(tokens: list[Token], previous: Mention, mention: Mention) -> bool:
    """ "two laptops with chargers", "مع شواحنهم", "two sets of keyboard and mouse"."""
    in_sets = any(t.word in ("set", "اطقم") for t in tokens[previous.first : previous.after])
    if in_sets and mention.first == previous.after + 1 and tokens[previous.after].tag == "AND":
        head = head_of(previous.tokens)
        if head and not (head.ending or mention.counted or head.value.kinds[0] in lexicon().pairs):
            return True
    if mention.tokens[0].ending == "its":
        return mention.count is None
    lead = tokens[mention.first - 1]
    return mention.uncounted and (lead.tag == "WITH" or lead.word in _AS_MANY)


def _is_for_each(before: list[str], after: list[str]) -> bool:
    if "EACH" in before and before[before.index("EACH") + 1 :][:1] not in (["DATE"], ["DATED"]):
        # In "two each of the cameras" the number is the whole count.
        return "WITH" in before[before.index("EACH") :] or "WANT" in before or "PEOPLE" in before
    rest = after[1:] if after[:1] in (["FOR"], ["LI"]) else after
    if rest[:1] == ["EACH"]:
        return rest[1:2] not in (["WITH"], ["SPAN"], ["DATE"], ["DATED"])
    return rest[:2] == ["PEOPLE", "EACH"]


def _is_one_per_person(mention: Mention) -> bool:
    head = head_of(mention.tokens)
    kind = head.value.kinds[0] if head else ""
    plural = mention.uncounted or (kind in lexicon().pairs and not mention.counted)
    return plural and kind in lexicon().personal


def _one_more(tokens: list[Token], wanted: list[Mention]) -> None:
    """ "A laptop for me and one for my colleague", "a camera and a spare"."""
    for at, token in enumerate(tokens):
        if token.word in _THE_SAME and tag_at(tokens, at - 1) in ("AND", "ALSO"):
            for item in [mention for mention in wanted if mention.first < at]:
                item.uncounted = True
        following = at + 1 + (tag_at(tokens, at + 1) == "MORE")
        lead = tag_at(tokens, at - 1)
        further = following > at + 1 or token.word in _FURTHER or lead == "ALSO"
        ends = ("FOR", "LI", *(_AFTER_A_FURTHER_ONE if further else ()))
        if (
            token.word in (*_PRONOUNS, *_FURTHER)
            and lead in ("AND", "ALSO")
            and tag_at(tokens, following) in ends
        ):
            for item in [mention for mention in wanted if mention.first < at][-1:]:
                if further or (item.count or 1) == 1:
                    _set(item, (item.count or 1) + 1)
