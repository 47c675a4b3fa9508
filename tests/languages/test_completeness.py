from io import BytesIO

from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po
from django.conf import settings
from django.utils.translation import templatize

from tests.support.stack import CHECKOUT

FOLDERS = ["approvals", "lendwright", "loans", "orchestration", "templates"]
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_noop": None,
    **{f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext")},
}


def sentences(path):
    source = path.read_text()
    if path.suffix != ".py":
        source = "\n".join(line.strip() for line in templatize(source).splitlines())
    if "gettext" in source or path.suffix != ".py":
        for _, text, _, context in extract("python", BytesIO(source.encode()), KEYWORDS):
            yield text, context


def test_the_catalogue_has_every_sentence_in_the_source():
    with (settings.LOCALE_PATHS[0] / "ar/LC_MESSAGES/django.po").open("rb") as source:
        known = {(message.id, message.context) for message in read_po(source)}
    used = {
        sentence
        for folder in FOLDERS
        for path in (CHECKOUT / folder).rglob("*")
        if path.suffix in (".py", ".html", ".txt")
        for sentence in sentences(path)
    }
    assert len(used) > 1000
    assert used - known == set(), "Run `make messages`, and translate the new entries."
