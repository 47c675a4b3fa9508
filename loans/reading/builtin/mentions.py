"""Finds the noun phrases that name equipment, each with its count and the models that it allows."""

from dataclasses import dataclass, field
from itertools import takewhile

from loans.reading.builtin.clauses import BREAKS, DESCRIBING, TEMPORAL, THINGS
from loans.reading.builtin.index import Index
from loans.reading.builtin.lexicon import Term, lexicon
from loans.reading.builtin.matching import belong_together, devices_in, head_of, match, prefer
from loans.reading.builtin.spelling import is_arabic, looks_like_a_verb
from loans.reading.builtin.tokens import Token, tag_at
from loans.reading.builtin.uses import by_title_words, by_use, described_uses

_INSIDE = THINGS | DESCRIBING | {"LINK"}
AFTER_AN_ITEM = (
    BREAKS
    | TEMPORAL
    | {"AND", "WITH", "FOR", "FROM", "ON", "DATED", "PLEASE", "UNTIL", "STARTING", "TIMES"}
)
_BEFORE_THE_NOUN = {"PLAIN", "OF", "THE", "PIECE", "MORE", "TIMES", "FROM", "DASH", "MY", "LABEL"}


@dataclass(eq=False)
class Mention:
    tokens: list[Token]
    # Positions in the sentence: where its count begins, and one past its last word.
    first: int
    after: int
    fits: set[int] = field(default_factory=set)
    count: int | None = None
    # It has "a" or a number of its own.
    counted: bool = False
    # "some laptops", with no number.
    uncounted: bool = False
    definite: bool = False
    # A word beside it that may make it something else: "an anamorphic lens".
    doubtful: bool = False

    @property
    def zone(self) -> str:
        return self.tokens[0].zone

    @property
    def is_a_model(self) -> bool:
        return any(
            feature.startswith("#") or feature.endswith("~mm")
            for token in self.tokens
            if token.tag == "BRAND"
            for feature in token.value.features
        )

    def has(self, *tags: str) -> bool:
        return any(token.tag in tags for token in self.tokens)

    def value(self, tag: str) -> str | None:
        return next((token.value for token in self.tokens if token.tag == tag), None)


def find_mentions(text: str, tokens: list[Token], index: Index) -> list[Mention]:
    mentions: list[Mention] = []
    position = 0
    while position < len(tokens):
        if tokens[position].tag not in THINGS | DESCRIBING:
            position += 1
            continue
        after = _phrase_end(tokens, position, index)
        mention = Mention(tokens[position:after], position, after)
        _resolve(text, tokens, mention, index)
        _count(tokens, mention, mentions[-1].after if mentions else 0, index)
        _promote_name(tokens, mention, mentions, index)
        if mentions and mentions[-1].after == position and not mention.has("TAG"):
            # Two nouns that make no known compound may be one thing that we lack, or two.
            mention.doubtful = True
        mentions.append(mention)
        position = mention.after
    return mentions


def _promote_name(
    tokens: list[Token], mention: Mention, earlier: list[Mention], index: Index
) -> None:
    """A title's word that stands as an item would is one: "a Lumix and a tripod"."""
    own = (token for token in mention.tokens if index.is_own_word(token))
    name = next((token for token in own if index.having(token.word)), None)
    if name is None or mention.has(*THINGS) or any(mention.fits & old.fits for old in earlier):
        return
    before = tag_at(tokens, mention.first - 1 - (mention.definite and not name.definite))
    if before in {*BREAKS, "AND", "WANT"} and tag_at(tokens, mention.after) in AFTER_AN_ITEM:
        name.tag = "BRAND"


def _phrase_end(tokens: list[Token], start: int, index: Index) -> int:
    end = start + 1
    while end < len(tokens) and end - start < 12:
        token, phrase = tokens[end], tokens[start:end]
        if _is_inner_word(tokens, start, end):
            pass
        elif token.tag in ("NUM", "DECIMAL", "PLAIN") and _is_part_of_name(
            tokens, start, end, index
        ):
            size = {token.word, f"{token.word}~inch"}
            token.tag, token.value = "HINT", Term(features=frozenset(size))
        elif not _continues(phrase, token, index):
            break
        end += 1
    return end


def _is_inner_word(tokens: list[Token], start: int, at: int) -> bool:
    following = tag_at(tokens, at + 1)
    if tokens[at].tag not in ("WORD", "PLAIN"):
        return False
    if following == "NOUN":
        return not head_of(tokens[start:at]) and tokens[at].word.isascii()
    return following in DESCRIBING | {"BRAND"}


def _continues(phrase: list[Token], token: Token, index: Index) -> bool:
    if token.tag in ("TAG", "KIT"):
        return not any(other.tag in ("TAG", "KIT") for other in phrase)
    nouns = [other for other in phrase if other.tag == "NOUN"]
    if token.tag == "NOUN" and nouns:
        return belong_together(index, nouns[-1], token)
    return token.tag in _INSIDE


def _is_part_of_name(tokens: list[Token], start: int, at: int, index: Index) -> bool:
    """The "3" of "كويست 3" and the "go" of "Lavalier GO"."""
    token, before = tokens[at], tokens[at - 1]
    if not isinstance(before.value, Term):
        return False
    if token.tag != "PLAIN":
        counts_the_next = tag_at(tokens, at + 1) in THINGS and not head_of(tokens[at + 1 : at + 2])
        size = len(token.word) > (2 if before.ending == "many" else 1)
        specific = before.tag == "BRAND" or before.value.features or size
        if counts_the_next or not specific or not token.word[0].isdigit():
            return False
    return not match(index, tokens[start:at]).isdisjoint(index.having(token.word))


def _resolve(text: str, tokens: list[Token], mention: Mention, index: Index) -> None:
    tag = mention.value("TAG")
    if tag:
        mention.fits = {index.positions[index.catalogue.tags[tag]]}
    elif not mention.has("TAG", "KIT"):
        _take_off_multiplier(mention, index)
        rest = list(takewhile(lambda token: token.tag != "STOP", tokens[mention.first :][:60]))
        if mention.has("DEVICE") and not mention.has("NOUN", "BRAND"):
            mention.fits = by_use(text, rest, index) or by_use(text, tokens, index)
            if not (mention.fits or described_uses(text, tokens)):
                clause = list(takewhile(lambda token: token.tag not in BREAKS, rest))
                mention.fits = by_title_words(clause, index)
        else:
            purpose = _purpose(text, tokens, mention)
            fits = match(index, mention.tokens, purpose)
            mention.fits = prefer(index, fits, _sorts_named(_explanation(tokens, mention)))
            mention.doubtful = _has_strange_neighbour(tokens, mention)
            mention.doubtful |= _lacks_the_sort(mention, purpose, index)
            # "the same camera as last time": the reader knows nothing of earlier loans.
            again = mention.first and tokens[mention.first - 1].word in ("same", "نفس")
            mention.doubtful |= bool(again) and len(mention.fits) > 1
        mention.doubtful |= _is_too_broad(mention.fits, index)


def _take_off_multiplier(mention: Mention, index: Index) -> None:
    """ "laptops x3" counts laptops, even at a desk that has a camera called X3."""
    for token in mention.tokens:
        looks_like_one = token.word[:1] == "x" and token.word[1:].isdigit()
        if looks_like_one and len(mention.tokens) > 1 and not match(index, mention.tokens):
            mention.tokens = [other for other in mention.tokens if other is not token]
            mention.count, mention.counted = int(token.word[1:]), True


def _purpose(text: str, tokens: list[Token], mention: Mention) -> list[Token]:
    """Words elsewhere that say which sort is meant: "a gimbal for my phone"."""
    head, after = head_of(mention.tokens), tokens[mention.after : mention.after + 30]
    if head is None:
        return []
    found = []
    if tag_at(after, 0) in ("FOR", "LI"):
        phrase = takewhile(
            lambda token: token.tag in _INSIDE | {"THE", "AN", "MY", "PLAIN"}, after[1:]
        )
        found += [token for token in phrase if isinstance(token.value, Term)]
    uses = described_uses(text, _explanation(tokens, mention), named=True)
    found += [
        Token("USE", 0, 0, value=term)
        for term, _ in uses.most_common()
        if term.kinds[0] in head.value.kinds
    ]
    if len(head.value.kinds) > 1:
        # A purpose at the end of a list also says which kind an earlier word means.
        shared = described_uses(text, [t for t in after if t.zone == "purpose"], named=True)
        found += [
            Token("USE", 0, 0, value=term)
            for term in shared
            if term.kinds[0] in head.value.kinds and not term.features
        ]
    if head.value.kinds[0] in ("adapter", "cable", "gimbal"):
        found += devices_in([token for token in tokens if token.zone not in ("want", "refused")])
    return found


def _explanation(tokens: list[Token], mention: Mention) -> list[Token]:
    """What follows a mention, up to the next thing that is wanted."""
    return list(
        takewhile(
            lambda token: token.zone != "want" or token.tag not in {*THINGS, "STOP", "AND"},
            tokens[mention.after : mention.after + 30],
        )
    )


def _sorts_named(tokens: list[Token]) -> list[str]:
    return [
        feature
        for token in tokens
        if token.tag == "QUALITY" and token.zone == "purpose"
        for feature in sorted(token.value.features)
    ]


def _lacks_the_sort(mention: Mention, purpose: list[Token], index: Index) -> bool:
    """ "a tablet for drawing", at a desk that has no drawing tablet."""
    return not mention.has("BRAND", "QUALITY") and any(
        mention.fits.isdisjoint(index.having(feature))
        for use in [token.value for token in purpose if token.tag == "USE"][:1]
        for feature in use.features & lexicon().special.get(use.kinds[0], set())
    )


def _is_too_broad(fits: set[int], index: Index) -> bool:
    return len(fits) > 1 and any(fits == index.of_kind(kind) for kind in lexicon().assorted)


def _has_strange_neighbour(tokens: list[Token], mention: Mention) -> bool:
    if not mention.has("NOUN", "BRAND"):
        return False
    neighbours = [token for token in mention.tokens if token.tag == "WORD"]
    if tag_at(tokens, mention.after) == "WORD":
        neighbours.append(tokens[mention.after])
    opening = tag_at(tokens, mention.first - 2) in {"AN", "NUM", "THE", "WANT", "AND", *BREAKS}
    if tag_at(tokens, mention.first - 1) == "WORD" and opening:
        before = tokens[mention.first - 1]
        # In "غطاء آيباد" the unlisted word is the thing itself.
        governs = tag_at(tokens, mention.first - 2) in ("WANT", "NUM", "AND")
        neighbours += [before] if governs or not is_arabic(before.word) else []
    return any(not looks_like_a_verb(token.word) for token in neighbours)


def _count(tokens: list[Token], mention: Mention, floor: int, index: Index) -> None:
    position = mention.first - 1
    skipped = _BEFORE_THE_NOUN | ({"WORD"} if not is_arabic(mention.tokens[0].word) else set())
    while position >= floor and tokens[position].tag in skipped and mention.first - position < 5:
        mention.definite |= tokens[position].tag == "THE"
        position -= 1
    tag = tag_at(tokens, position) if position >= floor else ""
    mention.definite |= mention.tokens[0].definite
    nouns = [token for token in mention.tokens if token.tag in ("NOUN", "DEVICE")]
    endings = {token.ending for token in mention.tokens}
    head = head_of(mention.tokens)

    if tag == "PAIR":
        pairs = tokens[position - 1].value if tag_at(tokens, position - 1) == "NUM" else 1
        pairs = 2 if tokens[position].ending == "two" else pairs
        # "a pair of headphones" is one item, and "a pair of headsets" two.
        paired = head and head.value.kinds[0] in lexicon().pairs and head.word != "headset"
        one_item = paired and tokens[position].word != "couple"
        mention.count = pairs * (1 if one_item else 2)
        position -= tag_at(tokens, position - 1) in ("NUM", "AN")
    elif tag == "NUM" and tokens[position].zone == mention.zone:
        mention.count = tokens[position].value
        # The 8 of "an 8 bay charger" is its size.
        mention.doubtful |= position > 0 and tokens[position - 1].word in ("a", "an")
    elif mention.has("TAG"):
        return
    elif "two" in endings or _is_dual_before_its_noun(mention.tokens):
        mention.count = 2
    elif tag == "PIECE" or tag == "":
        position = mention.first
    if tag in ("PAIR", "NUM", "AN", "FEW"):
        mention.first = position
    if tag == "AN" and tokens[position].word.startswith(("one of", "احد")):
        mention.count = 1
    mention.counted |= mention.count is not None or tag == "AN"
    last = mention.tokens[-1]
    inflected = last if last.word == "kit" or not nouns else head or nouns[0]
    # "a load of laptops" is not one laptop.
    heap = tag == "AN" and [t.tag for t in tokens[position + 1 : position + 3]] == ["WORD", "OF"]
    many = inflected.ending == "many" or (head and mention.tokens[0].word in ("اجهزه", "اطقم"))
    plural = many and (tag != "AN" or heap)
    mention.uncounted = mention.count is None and bool(
        plural or (tag == "FEW" and _is_several(tokens[position]))
    )


def _is_dual_before_its_noun(phrase: list[Token]) -> bool:
    """ "جهازي آيباد" is two iPads, though "جهازي" alone is "my device"."""
    first = phrase[0]
    return first.tag in ("DEVICE", "HINT") and first.ending == "mine" and len(phrase) > 1


def _is_several(token: Token) -> bool:
    """ "Some headphones" may be one pair; "a few" never is."""
    return token.word != "some"
