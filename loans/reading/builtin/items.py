"""Turns mentions into the list of wanted items, or into questions about it."""

from dataclasses import dataclass, field
from itertools import pairwise

from loans.reading.builtin.accessories import check_accessories
from loans.reading.builtin.clauses import TEMPORAL, THINGS
from loans.reading.builtin.index import Index
from loans.reading.builtin.lexicon import Term, lexicon
from loans.reading.builtin.matching import head_of, is_one_kind, match, prefer
from loans.reading.builtin.mentions import Mention, find_mentions
from loans.reading.builtin.quantities import settle_quantities
from loans.reading.builtin.spelling import is_arabic
from loans.reading.builtin.stories import is_only_told_of, is_told_of_in_passing
from loans.reading.builtin.strays import unknown_things
from loans.reading.builtin.tokens import Token, quote, tag_at
from loans.reading.builtin.uses import by_use
from loans.reading.schema import Question, ReadItem

_OF_THEM = ("of them", "of those", "of these", "of which", "منها", "منهم")


@dataclass
class Items:
    wanted: list[ReadItem] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    # For an answer to an earlier reading: models turned down, and numbers that count nothing here.
    refused: set[str] = field(default_factory=set)
    numbers: list[Token] = field(default_factory=list)


def read_items(text: str, tokens: list[Token], index: Index) -> Items:
    mentions = find_mentions(text, tokens, index)
    check_accessories(tokens, mentions, index)
    wanted = _combine(tokens, _asked_for(text, tokens, mentions, index), index)
    refused = _apply_refusals(mentions, wanted, index)
    found = Items(refused={index.catalogue.listings[at].name for at in refused})
    found.numbers = settle_quantities(tokens, mentions, wanted)
    wanted = _without_totals(wanted)
    _take_out_shares(tokens, wanted)
    for mention in wanted:
        mention.doubtful |= _is_hedged(tokens, mention)
        mention.doubtful |= len(wanted) > 1 and is_only_told_of(tokens, mention.tokens[0])
        mention.doubtful |= mention is not wanted[0] and is_told_of_in_passing(
            tokens, mention.first, mention.after
        )
        _add(
            found,
            mention,
            quote(text, tokens[mention.first : mention.after] or mention.tokens),
            index,
        )
    for mention in _perhaps_wanted(tokens, mentions, wanted):
        found.questions.append(_question("perhaps_item", quote(text, mention.tokens)))
    for stray in unknown_things(text, tokens, mentions, wanted):
        found.questions.append(_question("unknown_item", quote(text, stray)))
        found.numbers = [number for number in found.numbers if number not in stray]
    return found


def _asked_for(
    text: str, tokens: list[Token], mentions: list[Mention], index: Index
) -> list[Mention]:
    wanted = [
        mention
        for mention in mentions
        if (mention.zone == "want" or _heads_the_list(tokens, mentions, mention))
        and not _is_everyday_word(text, tokens, mention)
        and not any(token.ending == "mine" for token in mention.tokens if token.tag == "NOUN")
        and not (tag_at(tokens, mention.after) == "MY" and not tokens[mention.after].word.isascii())
    ]
    # "The following equipment" and "الجهاز LAP-010" only introduce what is named beside them.
    named = [mention for mention in wanted if mention.has("NOUN", "BRAND", "TAG", "KIT")]
    wanted = [
        mention
        for mention in wanted
        if mention in named or not mention.has("DEVICE") or _stands_alone(tokens, mention, named)
    ]
    if any(mention.fits or mention in named for mention in wanted):
        return wanted
    # "We are filming with a GoPro on Friday" has nothing else to ask for.
    asides = [
        mention
        for mention in mentions
        if mention.zone == "aside" and mention.has("NOUN", "BRAND", "TAG")
    ]
    if asides and not any(mention.has("DEVICE") for mention in wanted):
        return asides
    # "My laptop has died, can I borrow one?"
    owned = [mention for mention in mentions if mention.fits and mention.zone != "refused"]
    pronouns = [
        t for t in tokens if t.tag == "ANOTHER" or t.word in ("one", "another", "واحد", "واحده")
    ]
    if len(owned) == 1 and any(token.start > owned[0].tokens[0].start for token in pronouns):
        (thing,) = owned
        sorts = [token for mention in wanted for token in mention.tokens]
        head = head_of(thing.tokens)
        fits = match(index, [head, *sorts]) if head and sorts else thing.fits
        return [Mention(thing.tokens, thing.first, thing.after, fits)]
    if not any(mention.has("DEVICE") for mention in wanted) and (
        fits := by_use(text, tokens, index)
    ):
        return [Mention([Token("DEVICE", 0, len(text))], 0, 0, fits)]
    # "I would like to film the match with the camcorder."
    used = [
        mention
        for mention in mentions
        if mention.zone == "purpose"
        and mention.fits
        and (
            tag_at(tokens, mention.first - 1 - mention.definite) == "WITH"
            # "I have been told to ask you for a laptop."
            or (not wanted and mention.counted and tag_at(tokens, mention.first - 1) == "FOR")
        )
    ]
    return wanted or used


def _heads_the_list(tokens: list[Token], mentions: list[Mention], mention: Mention) -> bool:
    """The camera of "we would love to show them the camera and a headset"."""
    if mention is not mentions[0] or mention.zone != "purpose" or len(mentions) < 2:
        return False
    listed = tag_at(tokens, mention.after) == "AND" and mentions[1].first == mention.after + 1
    return listed and mention.has("NOUN") and mentions[1].zone == "want"


def _perhaps_wanted(
    tokens: list[Token], mentions: list[Mention], wanted: list[Mention]
) -> list[Mention]:
    """Equipment that the text only seems to mention, and that nothing wanted has to fit."""
    heads = [head_of(item.tokens) for item in wanted]
    fitting = any(not head or head.value.kinds[0] in lexicon().accessories for head in heads)
    return [
        mention
        for mention in mentions
        if wanted
        and (mention.zone == "aside" or (mention.zone == "purpose" and not fitting))
        and mention.has("NOUN", "TAG")
        and (
            mention.counted
            or mention.has("TAG")
            or (
                (mention.zone == "aside" or tag_at(tokens, mention.first - 2) == "AND")
                and not mention.definite
                and is_arabic(mention.tokens[0].word)
            )
        )
        and mention.fits
        and not any(mention.fits & item.fits for item in wanted)
    ]


def _is_hedged(tokens: list[Token], mention: Mention) -> bool:
    """A clause that begins with the item and goes on to deny something: "a tripod won't help"."""
    opens = tag_at(tokens, mention.first - 1 - mention.definite) in ("STOP", "LINE", "COMMA", "BUT")
    verb = tag_at(tokens, mention.after) == "NOT" and tag_at(tokens, mention.after + 1) in (
        "PLAIN",
        "WORD",
        "WANT",
    )
    return opens and verb


def _is_everyday_word(text: str, tokens: list[Token], mention: Mention) -> bool:
    noun = mention.tokens[0]
    lead = mention.first - 1 - (tag_at(tokens, mention.first - 1) == "WORD")
    if (
        len(mention.tokens) > 1
        or mention.counted
        or tag_at(tokens, lead) in ("WANT", "AND", "WITH")
    ):
        return False
    return text[noun.start : noun.end] == "Mike" or (
        noun.word in lexicon().everyday and not mention.fits
    )


def _stands_alone(tokens: list[Token], device: Mention, named: list[Mention]) -> bool:
    if not named:
        return True
    listed = (
        tag_at(tokens, device.first - 1) in ("AND", "ALSO") or tag_at(tokens, device.after) == "AND"
    )
    described = tag_at(tokens, device.after) in ("TO", "FOR", "LI", "PLAIN", "WORD", "BECAUSE")
    repeats = any(device.fits & mention.fits for mention in named)
    return not repeats and not device.definite and (listed or (described and bool(device.fits)))


def _combine(tokens: list[Token], mentions: list[Mention], index: Index) -> list[Mention]:
    """Folds corrections, alternatives and second mentions into what they refer to."""
    kept: list[Mention] = []
    previous: Mention | None = None
    for mention in mentions:
        between: list[Token] = tokens[previous.after : mention.first] if previous else []
        tags = [token.tag for token in between]
        last = kept[-1] if kept else None
        bare = not mention.has("NOUN", "TAG", "KIT", "DEVICE")
        if last and bare and not _is_a_model(mention) and (head := head_of(last.tokens)):
            # "two mics, one of them wireless", "a laptop, ideally a Dell"
            kind = Token("NOUN", head.start, head.end, head.word, Term(head.value.kinds))
            mention.fits = match(index, [kind, *mention.tokens]) or mention.fits
        if not mention.has(*THINGS) and not (last and _is_a_further_one(tokens, mention, between)):
            if last:
                _describe(last, mention, index)
            continue
        previous = mention
        if last is None:
            kept.append(mention)
        elif _corrects(tokens, mention, between):
            _replace(kept, mention, index)
        elif "OR" in tags[-3:] or ("IF" in tags and _same_kind(index, last, mention)):
            last.fits = last.fits if "IF" in tags and last.fits else last.fits | mention.fits
        elif bare and "WITH" in tags[-1:] and not mention.counted and not _is_a_model(mention):
            last.fits = prefer(index, last.fits, mention.tokens[0].value.features)
        elif not _is_spelt_out(last, mentions) and (same := _referent(kept, mention, tags)):
            _merge(same, mention)
        else:
            kept.append(mention)
    return kept


def _is_spelt_out(total: Mention, mentions: list[Mention]) -> bool:
    """ "two lenses, the 50mm and the 70-200"."""
    later = [part.fits for part in mentions if part.first >= total.after]
    parts = {frozenset(fits) for fits in later if fits and fits < total.fits}
    return len(parts) > 1 and len(parts) == total.count


def _is_a_further_one(tokens: list[Token], sort: Mention, between: list[Token]) -> bool:
    """ "two mics, one wired and one wireless"; "a wired mic, sorry, wireless"."""
    if not sort.fits or tag_at(tokens, sort.after) == "WORD":
        return False
    return (
        sort.count is not None
        or _corrects(tokens, sort, between)
        or (sort.counted and between[-1:] != [] and between[-1].tag == "AND")
    )


def _describe(item: Mention, sort: Mention, index: Index) -> None:
    """ "a camera that shoots 360", "a projector, the portable one"."""
    if item.has("TAG", "KIT") or not item.fits:
        return
    described = item.fits & sort.fits or match(index, [*item.tokens, *sort.tokens])
    item.doubtful |= not described and sort.has("QUALITY")
    item.fits = described or item.fits


def _is_a_model(mention: Mention) -> bool:
    return any(
        feature.startswith("#") or feature.endswith("~mm")
        for token in mention.tokens
        if token.tag == "BRAND"
        for feature in token.value.features
    )


def _corrects(tokens: list[Token], mention: Mention, between: list[Token]) -> bool:
    if tag_at(tokens, mention.after) == "CORRECT" and tokens[mention.after].word == "instead":
        return True
    for token in reversed(between):
        if token.tag == "CORRECT":
            return tag_at(tokens, mention.after) != "ALSO" and _word_after(tokens, mention) != "too"
        if token.tag in {"AND", "ALSO", "WITH", "NUM", *TEMPORAL} or token.word == "forgot":
            break
    return False


def _word_after(tokens: list[Token], mention: Mention) -> str:
    return tokens[mention.after].word if mention.after < len(tokens) else ""


def _same_kind(index: Index, first: Mention, second: Mention) -> bool:
    return bool(first.fits and second.fits) and is_one_kind(index, first.fits | second.fits)


def _replace(kept: list[Mention], mention: Mention, index: Index) -> None:
    old = next((old for old in reversed(kept) if _same_kind(index, old, mention)), kept[-1])
    if mention.count is None and (not mention.counted or mention.uncounted):
        mention.count, mention.uncounted = old.count, mention.uncounted and old.count is None
    kept[kept.index(old)] = mention


def _referent(kept: list[Mention], mention: Mention, between: list[str]) -> Mention | None:
    """The earlier mention of the same thing, if this is not a further one."""
    if between == ["WITH"] and mention.count is None and _is_the_same_model(kept[-1], mention):
        # "سخان مع محرك مغناطيسي", where one model is both.
        return kept[-1]
    if between[-1:] in (["AND"], ["WITH"]) or between[-2:] == ["AND", "THE"] or "ALSO" in between:
        # "a laptop and a projector, and the projector should be small"
        noun = head_of(mention.tokens)
        repeated = (
            old
            for old in kept
            if noun and noun.word in (token.word for token in old.tokens) and not old.definite
        )
        same = next(repeated, None) if mention.definite and len(between) > 2 else None
        return same if same and same.fits & mention.fits else None
    for old in reversed(kept):
        if not old.fits & mention.fits or (old.has("TAG") and mention.has("TAG")):
            continue
        if mention.has("TAG") and (old.count or 1) > 1:
            continue
        one_each = (old.count or 1) == (mention.count or 1)
        if not (old.counted and mention.counted) or (
            one_each and (old.fits == mention.fits or not mention.count)
        ):
            return old
    return None


def _is_the_same_model(first: Mention, second: Mention) -> bool:
    return len(first.fits) == 1 and first.fits == second.fits and not second.has("TAG")


def _merge(old: Mention, new: Mention) -> None:
    old.fits &= new.fits
    old.count = old.count or new.count
    old.counted |= new.counted
    old.uncounted = old.count is None and old.uncounted and not new.counted
    if new.has("TAG"):
        old.tokens = new.tokens


def _apply_refusals(mentions: list[Mention], wanted: list[Mention], index: Index) -> set[int]:
    refused: set[int] = set()
    for mention in mentions:
        if mention.zone != "refused":
            continue
        fits = mention.fits
        if not mention.has("NOUN", "TAG"):
            terms = [
                token.value for token in mention.tokens if token.tag in ("BRAND", "QUALITY", "HINT")
            ]
            features = [index.having(feature) for term in terms for feature in term.features]
            fits = set(features[0]).intersection(*features[1:]) if features else set()
        refused |= fits
        for item in list(wanted):
            if mention.has("TAG") or item.has("TAG") or not item.fits & fits:
                continue
            if item.fits - fits:
                item.fits = item.fits - fits
            elif item.first < mention.first and mention.count is None:
                if item.fits == fits and mention.has("NOUN"):
                    wanted.remove(item)
                elif not _is_a_model(item):
                    item.doubtful = True
    return refused


def _without_totals(wanted: list[Mention]) -> list[Mention]:
    """Drops the "three laptops" of "three laptops: two Dell and one Lenovo"."""
    kept = []
    for position, total in enumerate(wanted):
        parts = [part for part in wanted[position + 1 :] if part.fits and part.fits <= total.fits]
        summed = sum(part.count or 1 for part in parts)
        if not (len(parts) > 1 and (summed == total.count or total.uncounted)):
            kept.append(total)
    return kept


def _take_out_shares(tokens: list[Token], wanted: list[Mention]) -> None:
    """ "five laptops, two of them Macs" are five in all."""
    for total, part in pairwise(wanted):
        lead = tokens[max(part.first - 1, 0) : part.after]
        if part.fits < total.fits and any(token.word in _OF_THEM for token in lead):
            rest = (total.count or 1) - (part.count or 1)
            total.count, total.fits = max(rest, 1), total.fits - part.fits
            total.uncounted = rest < 1


def _add(found: Items, mention: Mention, words: str, index: Index) -> None:
    names, quantity = index.best(mention.fits), 1 if mention.count is None else mention.count
    if kit := mention.value("KIT"):
        found.wanted += [
            ReadItem(model=name, quantity=count * quantity, fits=[name], words=words)
            for name, count in index.catalogue.kits[kit]
        ]
    elif mention.has("TAG") and not names:
        found.questions.append(_question("unknown_tag", words))
    elif not names:
        vague = not mention.has("NOUN", "BRAND")
        found.questions.append(_question("unclear_item" if vague else "unknown_item", words))
    elif mention.doubtful or not (mention.has("NOUN") or is_one_kind(index, mention.fits)):
        found.questions.append(
            _question("unclear_item", words, options=names[:6], quantity=quantity)
        )
    elif mention.uncounted:
        found.questions.append(_question("unclear_quantity", words, fits=names))
    else:
        tag = mention.value("TAG")
        found.wanted.append(
            ReadItem(model=names[0], quantity=quantity, tag=tag, fits=names, words=words)
        )


def _question(code: str, words: str, **data: object) -> Question:
    return Question(field="items", code=f"reading.{code}", data={"words": words, **data})
