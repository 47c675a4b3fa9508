"""A catalogue arranged for look-up: models, as positions in it, by kind and by feature."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nsmallest

from loans.reading.builtin.lexicon import Meaning, Term, lexicon
from loans.reading.builtin.spelling import fold, sound, squash
from loans.reading.builtin.tagging import Names
from loans.reading.builtin.titles import read_title
from loans.reading.builtin.tokens import Token
from loans.reading.catalogue import Catalogue

MOST_FITS = 50
_NONE: frozenset[int] = frozenset()


class Index:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.titles = [
            read_title(listing.name, listing.title, listing.manufacturer, listing.category)
            for listing in catalogue.listings
        ]
        self.positions = {listing.name: at for at, listing in enumerate(catalogue.listings)}
        self._by_kind: dict[str, set[int]] = defaultdict(set)
        self._by_feature: dict[str, set[int]] = defaultdict(set)
        # Names by their consonants, for those that are typed in Arabic letters.
        self.sounds: dict[str, set[str]] = defaultdict(set)
        self.names = Names(
            codes={
                code: Term(features=frozenset({f"#{code}"}))
                for title in self.titles
                for code in title.codes
            },
            tags=_by_squashed(catalogue.tags),
            tag_prefixes=frozenset(squash(tag).rstrip("0123456789") for tag in catalogue.tags)
            - {""},
        )
        for name, position in self.positions.items():
            self._by_feature[f"={name}"].add(position)
        self._add_aliases()
        self._add_titles()

    def _add_titles(self) -> None:
        new_words: set[tuple[str, str]] = set()
        for position, title in enumerate(self.titles):
            for kind in title.kinds:
                self._by_kind[kind].add(position)
            for feature in title.features:
                self._by_feature[feature].add(position)
                if "~" in feature:
                    self._by_feature[feature[feature.index("~") :]].add(position)
            if title.serves:
                self._by_feature["~serves"].add(position)
            new_words.update(title.new_words)
        ranks = {"NOUN": 0, "BRAND": 1, "QUALITY": 2}
        for word, tag in sorted(new_words, key=lambda entry: (ranks[entry[1]], entry[0])):
            term = Term((word,)) if tag == "NOUN" else Term(features=frozenset({word}))
            # A noun of this desk outranks the lexicon's everyday sense of the word.
            (self.names.aliases if tag == "NOUN" else self.names.phrases).add(
                word, Meaning(tag, term)
            )
        self._add_translations()
        for feature in self._by_feature:
            if feature.isascii() and feature.isalpha():
                self.sounds[sound(feature)].add(feature)

    def _add_translations(self) -> None:
        for word, phrases in lexicon().in_arabic.items():
            for phrase in phrases:
                if word in self._by_kind:
                    self.names.phrases.add(phrase, Meaning("NOUN", Term((word,))))
                elif word in self._by_feature:
                    term = Term(features=frozenset({word}))
                    self.names.phrases.add(phrase, Meaning("QUALITY", term))

    def _add_aliases(self) -> None:
        for phrase, model in self.catalogue.aliases:
            feature = f"alias:{fold(phrase)}"
            if model in self.positions:
                self._by_feature[feature].add(self.positions[model])
                self.names.aliases.add(phrase, Meaning("NOUN", Term(features=frozenset({feature}))))
        for kit in self.catalogue.kits:
            self.names.aliases.add(kit, Meaning("KIT", kit))

    def of_kind(self, kind: str) -> set[int] | frozenset[int]:
        return self._by_kind.get(kind, _NONE)

    def having(self, feature: str) -> set[int] | frozenset[int]:
        return self._by_feature.get(feature, _NONE)

    def is_own_word(self, token: Token) -> bool:
        """A word of this desk's titles that the lexicon lacks, such as "Lumix"."""
        return token.tag == "QUALITY" and token.word in self.names.phrases.words

    def plain(self, fits: set[int], kind: str, asked: set[str], *, named: bool) -> set[int]:
        """Without the special and unusual models of a kind, unless they were asked for."""
        for marks, strict in ((lexicon().special, not named), (lexicon().unusual, False)):
            if not marks.get(kind, set()) & asked:
                plainer = fits.difference(*(self.having(mark) for mark in marks.get(kind, ())))
                fits = plainer if plainer or strict else fits
        return fits

    def best(self, fits: Iterable[int]) -> list[str]:
        return [self.catalogue.listings[at].name for at in nsmallest(MOST_FITS, fits)]


def _by_squashed(tags: Iterable[str]) -> dict[str, str | None]:
    """Two tags that differ only in punctuation, as "A-11" and "A1-1" do, give None."""
    found: dict[str, str | None] = {}
    for tag in tags:
        key = squash(tag)
        found[key] = None if key in found else tag
    return found
