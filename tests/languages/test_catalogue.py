import re

import pytest
from babel.messages.pofile import read_po
from django.conf import settings

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[.\d]*[sdf]")
NUMBER = re.compile(r"%\((?:count|days|num)\)[sd]")
MARKUP = re.compile(r"</?\w+")
# These hold people's names, titles, tags and references, in any script.
FOREIGN = re.compile(r"(.)?%\((?:names?|title|model|tags?|units|reference|loans?|words)\)s(.)?")


@pytest.fixture(scope="module")
def entries():
    """Each as its English forms and its Arabic forms."""
    with (settings.LOCALE_PATHS[0] / "ar/LC_MESSAGES/django.po").open("rb") as source:
        messages = [message for message in read_po(source) if message.id]
    assert len(messages) > 1000
    assert [message.id for message in messages if message.fuzzy] == []
    return [(m.id, m.string) if m.pluralizable else ((m.id,), (m.string,)) for m in messages]


def test_every_entry_is_translated_in_all_its_forms(entries):
    for english, arabic in entries:
        assert len(arabic) == (6 if len(english) > 1 else 1), english
        assert all(arabic), english


def test_placeholders_and_markup_survive_translation(entries):
    for english, arabic in entries:
        wanted = set(PLACEHOLDER.findall(english[-1]))
        for index, form in enumerate(arabic):
            found = set(PLACEHOLDER.findall(form))
            # None, one and two are said in words.
            spelled = set(NUMBER.findall(english[-1])) if len(arabic) > 1 and index < 3 else set()
            assert wanted - spelled <= found <= wanted, english
            assert sorted(MARKUP.findall(form)) == sorted(MARKUP.findall(english[-1])), english


def test_names_tags_and_references_are_isolated_from_the_sentence(entries):
    for english, arabic in entries:
        for form in arabic:
            assert set(FOREIGN.findall(form)) <= {("\u2068", "\u2069"), (">", "<")}, english
