"""Marks what each stretch of the text is doing, so that not every noun becomes an item.

want     asks for something (the default)
purpose  says what it is for: "for the old projector in room 204"
aside    tells of something else: "we are filming with a guest"
owned    names what the requester has: "my laptop is broken"
refused  names what is not wanted: "not the Canon"
"""

from dataclasses import replace
from itertools import takewhile

from loans.reading.builtin.lexicon import Term
from loans.reading.builtin.spelling import is_arabic, looks_like_a_verb
from loans.reading.builtin.tokens import Grammar, Match, Token, tag_at

grammar = Grammar()

THINGS = {"NOUN", "BRAND", "TAG", "KIT", "DEVICE"}
DESCRIBING = {"QUALITY", "HINT"}
BREAKS = {"STOP", "LINE", "COMMA", "DASH"}
TEMPORAL = {"DATE", "TIME", "LENGTH", "WEEKSPAN", "MONTHSPAN", "OPEN"}
_COUNTS = {"AN", "NUM", "PAIR"}
_STILL_ASKING = {"needing", "wanting", "adding", "getting", "taking", "hoping", "working"}
_OPENERS = {
    **dict.fromkeys(("FOR", "LI", "TO", "BECAUSE", "WITHIT"), "purpose"),
    **dict.fromkeys(("SUBJECT", "IF"), "aside"),
    **dict.fromkeys(("HAVE", "MY", "IN", "ON", "AT", "BI"), "owned"),
    **dict.fromkeys(("NOT", "EXCEPT", "WITHOUT", "INSTEADOF"), "refused"),
}


@grammar.rule("NOT (?=COMMA|DASH|NUM (?!NOUN|QUALITY|HINT|BRAND))")
def _no(match: Match) -> list[Token] | None:
    """ "two tripods, no, three"."""
    return match.into("CORRECT") if match.value("NOT") == "no" else None


@grammar.rule(
    "(?<=PLAIN|WORD|ME) FOR (?=(AN|NUM|PAIR|AN PAIR OF) (QUALITY|HINT|BRAND)* (NOUN|BRAND))"
)
def _asking_for(match: Match) -> list[Token] | None:
    """ "I would be grateful for two cameras", unless it is "a charger, urgently, for a laptop"."""
    return None if match.follows(*THINGS) else match.into("WANT")


@grammar.rule("((NUM|PLAIN) OF THE|AN) NUM (?=(QUALITY|HINT)* (NOUN|BRAND))")
def _out_of_so_many(match: Match) -> list[Token] | None:
    """ "one of the two projectors" and "the better of the two" ask for no two."""
    lead = match.tokens[0]
    return match.tokens[:-1] if lead.tag != "AN" or lead.word.startswith("one of") else None


@grammar.rule("THE NUM (?!NOUN|BRAND)")
def _the_one(match: Match) -> list[Token] | None:
    return match.into("PLAIN") if match.tokens[1].word == "one" else None


@grammar.rule("WANT TO? USE", "TO USE")
def _wanting_to_use(match: Match) -> list[Token] | None:
    return match.into("WANT") if match.has("WANT") or not match.follows(*THINGS) else None


@grammar.rule("(?<=NOUN|BRAND|DEVICE) TO WANT")
def _verb_of_a_purpose(match: Match) -> list[Token]:
    """ "an iPad to take card payments" asks for no card."""
    to, verb = match.tokens
    return [to, replace(verb, tag="PLAIN")]


@grammar.rule("REPLY ((PLAIN|THIS|ME|THE|WANT|PLEASE|LI)* (BY|BEFORE) DATED? (DATE|TIME)+)?")
def _reply_by(match: Match) -> list[Token]:
    """The date in "please confirm by Friday" is no part of the loan."""
    return match.into("PLAIN")


@grammar.rule("(?<!AN|NUM|THE|QUALITY|BRAND|HINT) NOUN (?=THE|TO|PLAIN)")
def _to_switch(match: Match) -> list[Token] | None:
    return match.into("SWAP") if match.tokens[0].word == "switch" else None


@grammar.rule("SWAP (?P<old>THE? (NOUN|BRAND|QUALITY|HINT|TAG)+) (FOR|WITH|TO|BI)")
def _swap(match: Match) -> list[Token]:
    """ "swap the laptop for an iPad"."""
    first, last = match.tokens[0], match.tokens[-1]
    return [replace(first, tag="INSTEADOF"), *match["old"], replace(last, tag="WANT")]


@grammar.rule("TAG (TO|UNTIL) TAG")
def _range_of_tags(match: Match) -> list[Token]:
    """Tags need not run in order, so "CAM-1 to CAM-3" is asked about like an unknown tag."""
    return match.into("TAG")


@grammar.rule("(?<=FROM) DATED? DATE ME (?=DATED? DATE)")
def _gulf_until(match: Match) -> list[Token]:
    """ "من الاثنين لي الأربعاء"."""
    *start, until = match.tokens
    return [*start, replace(until, tag="UNTIL")]


@grammar.rule("SWAP")
def _other_swap(match: Match) -> list[Token]:
    return match.into("PLAIN")


@grammar.rule("(?<=NUM|PIECE) CORRECT (?=AN? (NOUN|BRAND|QUALITY))")
def _one_should_be(match: Match) -> list[Token] | None:
    """ "three laptops, one should be a Mac" corrects nothing."""
    return match.into("WANT", "be") if match.tokens[0].word == "should be" else None


@grammar.rule("OPEN (?=(NUM|AN)? (NOUN|BRAND|QUALITY|HINT|PIECE))")
def _at_least(match: Match) -> list[Token] | None:
    """ "at least one Dell" leaves no date open."""
    return match.into("MAYBE") if match.tokens[0].word in ("at least", "علي الاقل") else None


@grammar.rule("CORRECT (?=PLAIN)")
def _should_be_done(match: Match) -> list[Token] | None:
    return match.into("PLAIN") if match.tokens[0].word == "should be" else None


@grammar.rule("(EVENT|PLACE|COURSE) (?=NOUN|QUALITY|HINT)")
def _occasion_as_a_sort(match: Match) -> list[Token] | None:
    """ "two studio lights"."""
    word = match.tokens[0].word
    return match.into("HINT", Term(features=frozenset({word}))) if word.isascii() else None


@grammar.rule("NOT (PLAIN SUBJECT|PLAIN|SUBJECT|ON)? WANT (TO? WANT)* (TO|LI)?")
def _not_wanted(match: Match) -> list[Token]:
    return match.into("WITHOUT")


@grammar.rule("(?<=NOUN|BRAND) WITHOUT (?=PLAIN* (COMMA|STOP|BUT|ONLY))")
def _not_wanted_after_all(match: Match) -> list[Token] | None:
    """ "اللابتوب مش هحتاجه"."""
    return match.into("UNWANTED") if match.tokens[0].word in ("مش", "ما", "لا", "لن") else None


@grammar.rule("AN (QUALITY|HINT|BRAND)* NOUN COMMA? BUT (?=(AN|THE)? (NOUN|BRAND))")
def _any_but(match: Match) -> list[Token] | None:
    *thing, but = match.tokens
    return [*thing, replace(but, tag="EXCEPT")] if thing[0].word == "any" else None


@grammar.rule("(?<=(NOUN|BRAND) (AND|WITH)) (MY|SUBJECT) (?=NOUN|QUALITY|HINT)")
def _its_own(match: Match) -> list[Token] | None:
    """ "two laptops with their chargers"."""
    return match.into("THE") if match.tokens[0].word in ("their", "its") else None


@grammar.rule("NOUN (?=NOUN)", "(?<=HINT AND) NOUN")
def _light_in_weight(match: Match) -> list[Token] | None:
    (noun,) = match.tokens
    return match.into("PLAIN") if noun.word == "light" and not noun.ending else None


@grammar.rule("(?<=WANT|AND) NOUN (?=QUALITY|HINT|BRAND|NOUN)")
def _shortened_dual(match: Match) -> list[Token] | None:
    """ "كاميرتي ويب" are two webcams: "my camera" would take an adjective with the article."""
    (noun,) = match.tokens
    dual = noun.ending == "mine" and match.following and not match.following.definite
    return [replace(noun, ending="two")] if dual else None


@grammar.rule("(?<=NOUN|BRAND) PLAIN")
def _part_of_it(match: Match) -> list[Token] | None:
    """An everyday word may name another thing after an item: "an iPad cover"."""
    return match.into("WORD") if match.tokens[0].word in ("cover", "remote", "label") else None


@grammar.rule("NOT (BRAND|QUALITY) NOUN")
def _non(match: Match) -> list[Token] | None:
    """ "a non-Apple tablet"."""
    non, sort, noun = match.tokens
    return [noun, non, sort, replace(noun, tag="COMMA")] if non.word == "non" else None


@grammar.rule("NOT (PLAIN)? HAVE")
def _not_owned(match: Match) -> list[Token]:
    return match.into("HAVE")


@grammar.rule("WANT (TO|LI|FOR|BI) (?=NUM|AN|THE|NOUN|BRAND|TAG|DEVICE|PAIR|PIECE|COUNT|QUALITY)")
def _wanting_for(match: Match) -> list[Token] | None:
    """ "a booking for two laptops", "بحاجة إلى كاميرا"."""
    governs = match.value("WANT") == "noun" or is_arabic(match.tokens[0].word)
    return match.tokens[:1] if governs else None


@grammar.rule("(?<=QUALITY|BRAND) (TO|LI|SLASH|DASH) (?=QUALITY|BRAND)")
def _connector_to_connector(match: Match) -> list[Token] | None:
    return None if match.has("DASH", "SLASH") else match.into("LINK")


@grammar.rule("(?<=NOUN|DEVICE) (FROM|OF|BY|BI) (?=BRAND|QUALITY)", "(?<=NOUN|DEVICE) FROM? MAKE")
def _of_a_brand(match: Match) -> list[Token]:
    return match.into("LINK")


@grammar.rule("((?<=WANT)|(?<=NOUN AND)) ALSO (?=AND|LI|DATED|DATE|FROM|STOP|$)")
def _not_also(match: Match) -> list[Token] | None:
    """ "كمان" is "also", and a violin."""
    if match.tokens[0].word != "كمان":
        return None
    return match.into("NOUN", Term(("violin",)))


@grammar.rule("(?<=HINT) OF (?=NOUN|QUALITY|HINT|BRAND)")
def _set_of(match: Match) -> list[Token]:
    return match.into("LINK")


@grammar.rule("(?<=NOUN|BRAND) (COMMA|DASH) BRAND")
def _multiplier(match: Match) -> list[Token] | None:
    """The "(x3)" of "SM58 (x3)", at a desk that also has a model called X3."""
    name = match.tokens[-1]
    return (
        [name]
        if name.word[:1] == "x" and name.word[1:].isdigit() and match.tokens[0].word != ","
        else None
    )


@grammar.rule("(NOUN|BRAND|QUALITY)+ (EVENT|COURSE|PLACE|PEOPLE)")
def _named_after_equipment(match: Match) -> list[Token] | None:
    """ "Arduino workshop" and "computer lab" are not equipment."""
    last = match.tokens[-1]
    if is_arabic(last.word) or last.start - match.tokens[-2].end > 1 or last.value:
        return None
    return match.into("EVENT") if len(match.tokens) == 2 else None


def mark_zones(tokens: list[Token]) -> None:
    zone = "want"
    for index, token in enumerate(tokens):
        if zone == "signature" and token.tag not in ("WANT", "ALSO"):
            pass
        elif token.tag == "CLOSING":
            zone = "signature" if _signs_off(tokens, index) else "want"
        elif token.tag in BREAKS or token.tag in ("WANT", "ALSO", "BUT", "CORRECT"):
            zone = "want"
        elif token.tag in _OPENERS and _opens(tokens, index, zone):
            zone = _OPENERS[token.tag]
        elif token.tag in ("EVENT", "COURSE", "PLACE") and zone == "want":
            zone = "purpose" if is_arabic(token.word) else zone
        elif zone == "want" and _begins_a_use(tokens, index):
            zone = "purpose"
        elif zone != "want" and _resumes(tokens, index, zone):
            zone = "want"
        token.zone = zone
    _look_back(tokens)


def _begins_a_use(tokens: list[Token], index: int) -> bool:
    """Arabic needs no "to" before the verb: "جهاز يقيس الصوت"."""
    token, before = tokens[index], tag_at(tokens, index - 1)
    if token.tag not in ("WORD", "PLAIN") or token.definite:
        return False
    if not is_arabic(token.word):
        # "a camcorder on Friday, filming the drone race"
        doing = token.word.endswith("ing") and token.word not in _STILL_ASKING
        if doing and before == "COMMA" and _has_things(tokens[:index]):
            return True
        return before == "DEVICE" and token.word == "that"
    verb = looks_like_a_verb(token.word) and token.word not in ("يكون", "تكون")
    follows_item = before in THINGS or (before in TEMPORAL and _has_things(tokens[:index]))
    return verb and (before == "DEVICE" or (follows_item and token.tag == "WORD"))


def _has_things(tokens: list[Token]) -> bool:
    return any(token.tag in THINGS for token in tokens)


def _signs_off(tokens: list[Token], index: int) -> bool:
    """A "thanks" may also open a mail; a signature has no dates and counts no equipment."""
    rest = tokens[index + 1 :]
    return _has_things(tokens[:index]) and not any(
        token.tag in ("DATE", "LENGTH") for token in rest
    )


def _opens(tokens: list[Token], index: int, zone: str) -> bool:
    tag = tokens[index].tag
    if tag in ("IN", "ON", "AT", "BI"):
        # "to show on the projector"
        noun = index + 1 + (tag_at(tokens, index + 1) == "THE")
        known = tag_at(tokens, noun) in THINGS and (noun > index + 1 or tokens[noun].definite)
        # "the meeting is on Zoom"
        platform = tag == "ON" and (tag_at(tokens, index + 1), tag_at(tokens, index + 2)) in {
            ("BRAND", ending) for ending in BREAKS
        }
        return zone == "want" and (platform or (known and _has_things(tokens[:index])))
    if tag == "WITHIT" and not _has_things(tokens[:index]):
        return False
    if _OPENERS[tag] != "purpose":
        return zone != "refused" and not (tag == "SUBJECT" and zone == "purpose")
    following = index + 1
    while tag_at(tokens, following) in ("THE", "SPAN", "DATED", "THIS", "ONLY", "WHOLE", "AT"):
        following += 1
    return tag_at(tokens, following) not in {*TEMPORAL, *BREAKS, "WANT", "ME", "RETURN", "PICKUP"}


def _resumes(tokens: list[Token], index: int, zone: str) -> bool:
    """Whether the list of wanted things goes on: "a laptop for the talk and a clicker"."""
    token, before = tokens[index], tag_at(tokens, index - 1)
    if token.tag in ("PICKUP", "RETURN", "ONLY"):
        return True
    if zone == "refused":
        return before in TEMPORAL or (token.tag in TEMPORAL and before in THINGS)
    if zone != "purpose" and not (zone == "owned" and _describes_an_item(tokens, index)):
        return False
    following = index + (token.tag in ("AND", "WITH", "BI"))
    while tag_at(tokens, following) in {*_COUNTS, *DESCRIBING, "THE", "PIECE", "OF", "COUNT"}:
        following += 1
    if tag_at(tokens, following) not in THINGS:
        return False
    if token.tag == "AND":
        # "for the laptop and the projector" goes on naming the purpose.
        definite = tokens[following].definite or tag_at(tokens, index + 1) == "THE"
        return not (definite and before in THINGS)
    if token.tag == "BI":
        # "تزويد القسم بجهاز عرض"
        return not (_has_things(tokens[:index]) or tokens[following].definite)
    if token.tag == "WITH":
        purpose = list(takewhile(lambda other: other.zone == "purpose", reversed(tokens[:index])))
        definite = tokens[following].definite or tag_at(tokens, index + 1) == "THE"
        return before in TEMPORAL or not (definite or before == "PLACE" or _has_things(purpose))
    return before in TEMPORAL or (token.tag == "NUM" and before in ("EVENT", "COURSE", "PLACE"))


def _describes_an_item(tokens: list[Token], index: int) -> bool:
    """True after "a charger for my laptop", and false after "I have a laptop"."""
    for token in reversed(tokens[max(index - 12, 0) : index]):
        if token.tag in BREAKS or token.tag == "HAVE":
            break
        if token.zone == "want" and token.tag in THINGS:
            return tokens[index].tag == "AND"
    return False


def _look_back(tokens: list[Token]) -> None:
    """A verb may say what the words before it were: "the projector is broken"."""
    start = 0
    for index, token in enumerate(tokens):
        if token.tag in BREAKS or token.tag in ("BUT", "BECAUSE"):
            start = index + 1
        elif token.tag in ("IS", "HAVE"):
            clause = tokens[start + (tokens[start].tag == "AND") : index]
            if (
                clause
                and (clause[0].tag == "THE" or clause[0].definite)
                and all(other.zone == "want" or other.tag == "SUBJECT" for other in clause)
            ):
                for other in takewhile(
                    lambda other: other.tag not in BREAKS | {"WANT"}, tokens[start:]
                ):
                    other.zone = "aside" if other.zone == "want" else other.zone
        elif token.tag in ("BROKEN", "WANTED", "UNWANTED", "WAS"):
            clause = tokens[start:index]
            if token.tag != "UNWANTED" and any(other.tag == "WANT" for other in clause):
                continue
            if token.tag == "UNWANTED":
                joins = [at for at, other in enumerate(clause) if other.tag == "AND"]
                clause = clause[joins[-1] :] if joins else clause
            zone = {"WANTED": "want", "UNWANTED": "refused"}.get(token.tag, "owned")
            if zone == "want" and {"THE", "IN", "PLACE"} <= {other.tag for other in clause}:
                # "The screen in our room is fine."
                zone = "owned"
            for other in clause:
                if zone != "want" or other.zone == "aside":
                    other.zone = zone


def reason(text: str, tokens: list[Token]) -> str:
    """The first stretch that gives a purpose, or else the clause that names an occasion."""
    for index, token in enumerate(tokens):
        if token.zone == "purpose" and token.tag in ("FOR", "LI", "TO", "BECAUSE"):
            end = index
            while end + 1 < len(tokens) and tokens[end + 1].zone == "purpose":
                if tokens[end + 1].tag in TEMPORAL:
                    break
                end += 1
            while end > index and tokens[end].tag in _DANGLING:
                end -= 1
            if end > index and not any(other.tag in THINGS for other in tokens[index : index + 3]):
                return text[token.start : tokens[end].end]
    for index, token in enumerate(tokens):
        if token.tag in ("EVENT", "COURSE") and token.zone != "signature":
            start = end = index
            while tag_at(tokens, start - 1) in _NAMING:
                start -= 1
            while tag_at(tokens, end + 1) in _NAMING:
                end += 1
            return text[tokens[start].start : tokens[end].end]
    return ""


_DANGLING = {
    "DATED",
    "ON",
    "FROM",
    "FOR",
    "LI",
    "BI",
    "AND",
    "THE",
    "IN",
    "AT",
    "DURING",
    "UNTIL",
    "PLEASE",
}
_NAMING = {"WORD", "PLAIN", "EVENT", "COURSE", "PEOPLE", "HINT", "QUALITY"}
