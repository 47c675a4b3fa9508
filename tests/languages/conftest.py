"""`make` compiles the translations. This covers a run of pytest on its own."""

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from django.conf import settings

for source in settings.LOCALE_PATHS[0].glob("*/LC_MESSAGES/*.po"):
    compiled = source.with_suffix(".mo")
    if not compiled.exists() or compiled.stat().st_mtime < source.stat().st_mtime:
        with source.open("rb") as text, compiled.open("wb") as target:
            write_mo(target, read_po(text))
