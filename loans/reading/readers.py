"""Chooses the reader, falls back to the built-in one, and has the result validated."""

import asyncio
from datetime import datetime
from importlib import import_module

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from loans.reading.builtin import reader as builtin
from loans.reading.config import ModelConfig
from loans.reading.database import query
from loans.reading.schema import Reading
from loans.reading.stock import current_catalogue
from loans.reading.validation import validate
from loans.terms import MAX_TEXT


def configured_model() -> ModelConfig | None:
    table = getattr(settings, "LOANS_MODEL", None)
    return ModelConfig.model_validate(table) if table else None


async def read(text: str, now: datetime, earlier: Reading | None = None) -> Reading:
    config = configured_model()
    if config is None:
        return await query(read_builtin, text, now, earlier)
    # pydantic-ai takes a second to import, which would hold up every run on this event loop.
    model = await asyncio.to_thread(import_module, "loans.reading.model.reader")
    text, catalogue = _checked(text), await query(current_catalogue)
    if draft := await model.read_with_model(config, text, catalogue, now, earlier):
        return validate(draft, catalogue, now)
    reading = await query(read_builtin, text, now, earlier)
    return reading.model_copy(update={"fell_back": True})


def read_builtin(text: str, now: datetime, earlier: Reading | None = None) -> Reading:
    text, catalogue = _checked(text), current_catalogue()
    return validate(builtin.read(text, catalogue, now, earlier), catalogue, now)


def _checked(text: str) -> str:
    if not text.strip():
        raise ValidationError({"text": _("Say what you need, and when.")})
    if len(text) > MAX_TEXT:
        message = _("Use at most %(limit)d characters.") % {"limit": MAX_TEXT}
        raise ValidationError({"text": message})
    return text.replace("\0", " ").encode(errors="replace").decode()
