"""Marks what each stretch of the text is doing, so that not every noun becomes an item.

want     asks for something (the default)
purpose  says what it is for: "for the old projector in room 204"
aside    tells of something else: "we are filming with a guest"
owned    names what the requester has: "my laptop is broken"
refused  names what is not wanted: "not the Canon"
"""

from itertools import takewhile

from loans.reading.builtin.spelling import is_arabic, looks_like_a_verb
from loans.reading.builtin.tokens import Token, tag_at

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
        named = tag_at(tokens, index + 1) == "BRAND" and tag_at(tokens, index + 2) in BREAKS
        platform = tag == "ON" and named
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
                and (clause[0].tag in ("THE", "EVENT") or clause[0].definite)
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
