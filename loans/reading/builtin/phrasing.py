"""The grammar of asking, refusing and correcting, which readies the tokens for their zones."""

from dataclasses import replace

from loans.reading.builtin.clauses import THINGS
from loans.reading.builtin.lexicon import Term
from loans.reading.builtin.spelling import is_arabic
from loans.reading.builtin.tokens import Grammar, Match, Token

grammar = Grammar()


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


@grammar.rule("WANT NOT (QUALITY|HINT|NOUN|BRAND)*")
def _if_there_is_none(match: Match) -> list[Token] | None:
    """ "or a monitor if there's no projector" neither asks for one nor turns it down."""
    return match.into("IF") if match.tokens[0].word.startswith("if there") else None


@grammar.rule("PLAIN (MY|THE)? (WORD|PLAIN|COURSE|EVENT|PLACE|PEOPLE){1,3} PLEASE? HAVE")
def _could_they_have(match: Match) -> list[Token] | None:
    """ "could our team have two webcams"."""
    asks = match.tokens[0].word in ("can", "could") and match.tokens[-1].word == "have"
    return match.into("WANT") if asks else None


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
