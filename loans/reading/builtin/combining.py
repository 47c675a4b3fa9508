"""Folds corrections, alternatives and second mentions into what they refer to."""

from itertools import pairwise

from loans.reading.builtin.clauses import TEMPORAL, THINGS
from loans.reading.builtin.index import Index
from loans.reading.builtin.lexicon import Term
from loans.reading.builtin.matching import head_of, is_one_kind, match, prefer
from loans.reading.builtin.mentions import Mention
from loans.reading.builtin.tokens import Token, tag_at


def combine(tokens: list[Token], mentions: list[Mention], index: Index) -> list[Mention]:
    _lend_nouns(tokens, mentions, index)
    kept: list[Mention] = []
    previous: Mention | None = None
    for mention in mentions:
        between: list[Token] = tokens[previous.after : mention.first] if previous else []
        tags = [token.tag for token in between]
        last = kept[-1] if kept else None
        bare = not mention.has("NOUN", "TAG", "KIT", "DEVICE")
        if last and bare and not mention.is_a_model and (head := head_of(last.tokens)):
            # "two mics, one of them wireless", "a laptop, ideally a Dell"
            mention.fits = match(index, [_kind_of(head), *mention.tokens]) or mention.fits
        if not mention.has(*THINGS) and not (last and _is_a_further_one(tokens, mention, between)):
            if last:
                _describe(last, mention, index)
            continue
        previous = mention
        if last is None:
            kept.append(mention)
        elif _corrects(tokens, mention, between):
            # "a camera and a tripod, actually just the camera"
            alone = "ONLY" in (*tags[-2:], tag_at(tokens, mention.after))
            again = mention.definite and any(old.fits & mention.fits for old in kept)
            _replace(kept, mention, index)
            kept = [mention] if alone and again else kept
        elif "OR" in tags[-3:] or ("IF" in tags and _same_kind(index, last, mention)):
            second_best = "IF" in (*tags, tag_at(tokens, mention.after))
            last.fits = last.fits if second_best and last.fits else last.fits | mention.fits
        elif bare and "WITH" in tags[-1:] and not mention.counted and not mention.is_a_model:
            last.fits = prefer(index, last.fits, mention.tokens[0].value.features)
        elif not _is_spelt_out(last, mentions) and (same := _referent(kept, mention, tags)):
            _merge(same, mention)
        else:
            kept.append(mention)
    return kept


def _lend_nouns(tokens: list[Token], mentions: list[Mention], index: Index) -> None:
    """ "a document and a barcode scanner" are two things, and "a small and light laptop" is one."""
    for sort, item in pairwise(mentions):
        head = head_of(item.tokens)
        joined = [token.tag for token in tokens[sort.after : item.first]] == ["AND"]
        if not (head and joined) or sort.has(*THINGS):
            continue
        if item.tokens[0] is head and not head.value.features:
            continue
        phrase = [*sort.tokens, _kind_of(head)]
        fits = match(index, phrase)
        if (sort.counted and item.counted) or (fits and item.fits and not fits & item.fits):
            sort.tokens, sort.fits = phrase, fits
            sort.uncounted = item.uncounted and not sort.counted


def _kind_of(noun: Token) -> Token:
    return Token("NOUN", noun.start, noun.end, noun.word, Term(noun.value.kinds))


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
