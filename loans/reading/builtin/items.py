"""Turns mentions into the list of wanted items, or into questions about it."""

from dataclasses import dataclass, field

from loans.reading.builtin.accessories import check_accessories
from loans.reading.builtin.clauses import BREAKS, THINGS
from loans.reading.builtin.combining import combine
from loans.reading.builtin.index import Index
from loans.reading.builtin.lexicon import lexicon
from loans.reading.builtin.matching import head_of, is_one_kind, match
from loans.reading.builtin.mentions import Mention, find_mentions
from loans.reading.builtin.quantities import settle_quantities
from loans.reading.builtin.shares import count_once
from loans.reading.builtin.spelling import is_arabic
from loans.reading.builtin.stories import is_only_told_of, is_told_of_in_passing
from loans.reading.builtin.strays import unknown_things
from loans.reading.builtin.tokens import Token, quote, tag_at
from loans.reading.builtin.uses import by_use
from loans.reading.schema import Question, ReadItem

MOST_OPTIONS = 6
_STANDING_FOR_IT = {"one", "another", "a spare", "واحد", "واحده", "وحده"}
_SAID_OF_PEOPLE = {"needs", "wants", "asked", "said", "says", "will", "would", "can", "here"}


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
    wanted = combine(tokens, _asked_for(text, tokens, mentions, index), index)
    refused = _apply_refusals(tokens, mentions, wanted, index)
    found = Items(refused={index.catalogue.listings[at].name for at in refused})
    found.numbers = settle_quantities(tokens, mentions, wanted)
    wanted = count_once(tokens, wanted)
    for mention in wanted:
        mention.doubtful |= _is_hedged(tokens, mention)
        mention.doubtful |= _is_a_bare_name(mention, wanted) and _is_out_of_the_list(
            tokens, mention
        )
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
        words, options = quote(text, mention.tokens), index.best(mention.fits)[:MOST_OPTIONS]
        found.questions.append(
            _question("perhaps_item", words, options=options, quantity=mention.count or 1)
        )
    for stray in unknown_things(text, tokens, mentions, wanted):
        if any(by_use(text, stray, index) & item.fits for item in wanted):
            # "جهاز لقياس الجهد والمقاومة" names a second use, and no second thing.
            continue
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
    wanted = [mention for mention in wanted if not _is_somebody(tokens, mention, wanted)]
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
    pronouns = [t for t in tokens if t.tag == "ANOTHER" or t.word in _STANDING_FOR_IT]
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


def _is_a_bare_name(mention: Mention, wanted: list[Mention]) -> bool:
    """A maker's name and no more, which describes nothing else: it may be any word, or a person."""
    name, *rest = mention.tokens
    others = [other for other in wanted if other is not mention and other.has(*THINGS)]
    return (
        name.tag == "BRAND"
        and not (rest or name.value.kinds or mention.is_a_model or mention.counted)
        and not (mention.definite or is_arabic(name.word))
        and bool(others)
        and not any(mention.fits & other.fits for other in others)
    )


def _is_somebody(tokens: list[Token], mention: Mention, wanted: list[Mention]) -> bool:
    """ "Grant needs a laptop", "Hanna will collect it", "please grant me a laptop"."""
    verb = tokens[mention.after].word if mention.after < len(tokens) else ""
    acts = tag_at(tokens, mention.after) == "ME" or verb in _SAID_OF_PEOPLE
    return acts and _is_a_bare_name(mention, wanted)


def _is_out_of_the_list(tokens: list[Token], mention: Mention) -> bool:
    lead = mention.first - 1
    beside = {tag_at(tokens, lead), tag_at(tokens, mention.after)}
    after_an_item = tag_at(tokens, lead) in BREAKS and tag_at(tokens, lead - 1) in THINGS
    return lead >= 0 and not (after_an_item or beside & {"WANT", "AND", "WITH", "ALSO", "OR"})


def _stands_alone(tokens: list[Token], device: Mention, named: list[Mention]) -> bool:
    if not named:
        return True
    listed = (
        tag_at(tokens, device.first - 1) in ("AND", "ALSO") or tag_at(tokens, device.after) == "AND"
    )
    described = tag_at(tokens, device.after) in ("TO", "FOR", "LI", "PLAIN", "WORD", "BECAUSE")
    repeats = any(device.fits & mention.fits for mention in named)
    return not repeats and not device.definite and (listed or (described and bool(device.fits)))


def _is_their_own(tokens: list[Token], mention: Mention) -> bool:
    """ "a phone instead of my broken phone" turns no model down."""
    before = [token.tag for token in tokens[max(mention.first - 3, 0) : mention.first]]
    mine = "MY" in before or mention.tokens[0].ending == "mine"
    return "INSTEADOF" in before and (mine or tag_at(tokens, mention.after) in ("BROKEN", "MY"))


def _apply_refusals(
    tokens: list[Token], mentions: list[Mention], wanted: list[Mention], index: Index
) -> set[int]:
    refused: set[int] = set()
    for mention in mentions:
        if mention.zone != "refused" or _is_their_own(tokens, mention):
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
                elif not item.is_a_model:
                    item.doubtful = True
    return refused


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
        found.questions.append(_no_match(mention, words, quantity, index))
    elif mention.doubtful or not (mention.has("NOUN") or is_one_kind(index, mention.fits)):
        found.questions.append(
            _question("unclear_item", words, options=names[:MOST_OPTIONS], quantity=quantity)
        )
    elif mention.uncounted:
        found.questions.append(_question("unclear_quantity", words, fits=names))
    else:
        tag = mention.value("TAG")
        found.wanted.append(
            ReadItem(model=names[0], quantity=quantity, tag=tag, fits=names, words=words)
        )


def _no_match(mention: Mention, words: str, quantity: int, index: Index) -> Question:
    """Offers other models of the kind, or those whose category says that they may be one."""
    head = head_of(mention.tokens)
    kind = head.value.kinds[0] if head else ""
    shelved = index.having(f"shelf:{kind}")
    options = index.best(shelved or index.of_kind(kind))[:MOST_OPTIONS]
    vague = shelved or not mention.has("NOUN", "BRAND")
    code = "unclear_item" if vague else "unknown_item"
    return _question(code, words, options=options, quantity=quantity)


def _question(code: str, words: str, **data: object) -> Question:
    return Question(field="items", code=f"reading.{code}", data={"words": words, **data})
