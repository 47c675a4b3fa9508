"""Splitting text into words, and the other forms under which a word may be listed."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_ARABIC = r"\u0621-\u065f\u0670-\u06d3\ufb50-\ufdff\ufe70-\ufefc"
_WORD = re.compile(
    rf"""(?<![\w.+-])[\w.+-]{{1,64}}@[\w.-]+ | https?://\S+
    | \d{{1,4}}([-/.\\])\d{{1,2}}\1\d{{1,4}}(?![\d:]) | \d{{1,2}}[/\\]\d{{1,2}}(?![\d:])
    | \d{{1,2}}[:.٫]\d{{1,2}}(?!\d)
    | [ap]\.m\b\.?
    | [{_ARABIC}]+
    | [^\W_{_ARABIC}]+(?:['’][a-z]+)?
    | \.{{2,}} | ->? | [,،;؛.!?؟:()\n+&/–—→×#"”*•=]""",
    re.VERBOSE | re.IGNORECASE,
)
_FOLDED = str.maketrans("ةىٱکیگڤپچ’،؛؟٫”\\–—×", "هياكيجفبج',;?.\"/--x", "ـ")

# What each attached Arabic prefix says: "and", "for" or "to", "with" or "on", "the".
_PARTICLES = {"": (), "ل": ("LI",), "ب": ("BI",)}
_ARTICLES = {
    "ال": (),
    "عال": ("ON",),
    "لل": ("LI",),
    "بال": ("BI",),
    "هال": ("THIS",),
    "لهال": ("LI", "THIS"),
}
_PREFIXES = sorted(
    (
        (conjunction + prefix, joins + tags, prefix in _ARTICLES)
        for conjunction, joins in (("", ()), ("و", ("AND",)), ("ف", ()))
        for prefix, tags in (_PARTICLES | _ARTICLES).items()
    ),
    key=lambda entry: len(entry[0]),
)
_ARABIC_ENDINGS = (
    ("ا", "", ""),
    ("ه", "", ""),
    ("ه", "ا", ""),
    ("تين", "ه", "two"),
    ("تين", "ا", "two"),
    ("تين", "", "two"),
    ("تان", "ه", "two"),
    ("تان", "ا", "two"),
    ("تان", "", "two"),
    ("ين", "", "two"),
    ("ان", "", "two"),
    ("ات", "", "many"),
    ("ات", "ه", "many"),
    ("ات", "ا", "many"),
    ("تي", "ه", "mine"),
    ("تي", "ا", "mine"),
    ("ي", "", "mine"),
    ("نا", "", "mine"),
    ("ها", "", "its"),
    ("تها", "ه", "its"),
    ("ته", "ه", "its"),
    ("هم", "", "its"),
)
_ENGLISH_ENDINGS = (("'s", "", ""), ("s", "", "many"), ("es", "", "many"), ("ies", "y", "many"))

_CONSONANTS = str.maketrans(
    "بتثجحخدذرزسشصضطظغفقكلمنpvcqzgj", "bttkhkddrssssdtdkfkklmnbfkkskk", "اويءعه'aeiouywh"
)


class Word(NamedTuple):
    text: str
    start: int
    end: int
    # Joined to the word before by a hyphen, as in "Mon-Wed" and "USB-C".
    hyphenated: bool = False


class Form(NamedTuple):
    stem: str
    prefixes: tuple[str, ...] = ()
    definite: bool = False
    # "two", "many", "mine" or "its".
    ending: str = ""


@lru_cache(maxsize=50_000)
def fold(word: str) -> str:
    """One spelling for all ways of typing a word: no case, accents, hamzas or Eastern digits."""
    letters = (
        str(unicodedata.decimal(letter, letter))
        for letter in unicodedata.normalize("NFKD", word.casefold())
        if not unicodedata.combining(letter)
    )
    return re.sub(r"([^\W\d])\1\1+", r"\1\1", "".join(letters).translate(_FOLDED))


def split(text: str) -> list[Word]:
    words: list[Word] = []
    hyphenated = False
    for match in _WORD.finditer(text):
        start, end = match.span()
        word = fold(match[0])
        after_word = bool(words) and words[-1].end == start and words[-1].text[-1].isalnum()
        if word == "-" and after_word and text[end : end + 1].isalnum():
            hyphenated = True
        elif word:
            words.append(Word(word, start, end, hyphenated))
            hyphenated = False
    return words


def squash(text: str) -> str:
    """Letters and digits only, so that "CAM-013" and "cam 013" are the same."""
    return "".join(filter(str.isalnum, fold(text)))


def is_arabic(word: str) -> bool:
    return "\u0621" <= word[:1] <= "\u06d3"


@lru_cache(maxsize=20_000)
def forms(word: str) -> tuple[Form, ...]:
    """The word itself first, then what is left without its prefixes and endings."""
    arabic = is_arabic(word)
    bases = [
        Form(word.removeprefix(prefix), tags, definite)
        for prefix, tags, definite in (_PREFIXES if arabic else _PREFIXES[:1])
        if word.startswith(prefix) and (not prefix or len(word) - len(prefix) > 1)
    ]
    # "لل" is "ل" and "ال" run together, and some words are listed with their article.
    bases += [
        base._replace(stem="ال" + base.stem)
        for base in bases
        if base.definite and base.prefixes[-1:] in (("LI",), ("THIS",))
    ]
    bases.sort(key=lambda base: -len(base.stem))
    return (
        *bases,
        *(
            base._replace(stem=base.stem.removesuffix(ending) + restored, ending=meaning)
            for base in bases
            for ending, restored, meaning in (_ARABIC_ENDINGS if arabic else _ENGLISH_ENDINGS)
            if base.stem.endswith(ending) and len(base.stem) - len(ending) + len(restored) > 2
        ),
    )


def looks_like_a_verb(word: str) -> bool:
    """For an unlisted word: whether its shape is a verb's or an adverb's, and so names no thing."""
    if not is_arabic(word):
        return word.endswith(("ly", "ed", "ing", "'s", "'ll", "n't", "'d", "'ve", "'re", "ful"))
    if re.fullmatch("...+ات|ا.[^ت]ا.", word):
        # Plurals: "نفاخات", "أقلام".
        return False
    if re.fullmatch("[هح]ا...|...+ول(ي|نا)", word):
        # The colloquial future, and a request "for me": "هاخد", "تأمنولي".
        return True
    if word.endswith(("يه", "ي")) or (word[0] == "ت" and word[3:4] == "ي"):
        return len(word) < 5
    prefixed = word[0] in "ينت" or word[:2] in ("سا", "سن", "هن", "حن")
    return prefixed or word.endswith(("كم", "وا")) or (word[0] == "ا" and len(word) < 7)


@lru_cache(maxsize=20_000)
def uninflected(word: str) -> str:
    """One form for "measure" and "measuring", and for "أقيس", "نقيس" and "هنقيس"."""
    if is_arabic(word):
        return re.sub("^[هحس]?[اينت](?=...)", "ي", word)
    return re.sub("(?<=...)(ing|ed|e)$", "", word)


def sound(word: str) -> str:
    """The consonants of a name, alike in both scripts: "Makita" and "ماكيتا" give "mkt"."""
    word = re.sub("c(?=[eiyh])", "s", word.replace("ph", "f").replace("x", "ks"))
    return re.sub(r"(.)\1", r"\1", word.replace("تش", "ش").translate(_CONSONANTS))
