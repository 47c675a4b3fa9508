"""One line per event, with the loan's reference where there is one, and never a secret."""

import logging
import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import orjson
from psycopg.conninfo import conninfo_to_dict
from pydantic import SecretStr

from lendwright.config.schema import Config

REFERENCE = re.compile(r"LN-[0-9A-Z]{5}-[0-9A-Z]{5}")
# API tokens, passwords inside addresses, and the keys in one-time links and calendar feeds.
SECRET_SHAPES = (
    r"lw_[\w-]{20,}",
    r"(?<=:)[^\s:/@]+(?=@)",
    r"(?<=/feed/)[\w-]+",
    r"(?<=/)(?=[\w:-]*\d)(?![0-9a-f-]{36}(?![\w:-]))[\w:-]{32,}",
)


class LineFormatter(logging.Formatter):
    def __init__(self, as_json: bool, secrets: list[str]) -> None:
        super().__init__()
        self.as_json = as_json
        known = map(re.escape, sorted(secrets, key=len, reverse=True))
        self.secret = re.compile("|".join([*known, *SECRET_SHAPES]))

    def format(self, record: logging.LogRecord) -> str:
        message = self._clean(record.getMessage())
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": message,
        }
        if reference := _reference(record, message):
            entry["reference"] = reference
        trace = self._clean(self.formatException(record.exc_info)) if record.exc_info else ""
        if self.as_json:
            return orjson.dumps(entry | ({"exception": trace} if trace else {})).decode()
        line = [f"{self.formatTime(record, '%H:%M:%S')} {entry['level']:7}", reference, message]
        return f"{' '.join(filter(None, line))}\n{trace}".rstrip()

    def _clean(self, text: str) -> str:
        return self.secret.sub("[hidden]", text).encode(errors="replace").decode()


def configuration(config: Config, secret_key: str) -> dict[str, Any]:
    as_json = config.log_format == "json" if config.log_format else not sys.stderr.isatty()
    secrets = [each for each in (secret_key, *_secrets(config.model_dump())) if len(each) >= 4]
    if config.database_url:
        password = str(conninfo_to_dict(config.database_url.get_secret_value()).get("password", ""))
        secrets += [password, quote(password, safe="")] if len(password) >= 12 else []
    ours = {"level": config.log_level.upper()}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": {"()": LineFormatter, "as_json": as_json, "secrets": secrets}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            **dict.fromkeys(["lendwright", "loans", "approvals", "orchestration"], ours),
            **{name: {"handlers": [], "level": "WARNING"} for name in ("django", "_granian")},
            # A refusal is an answer, not an event.
            "django.request": {"level": "ERROR"},
            "psycopg.pool": {"level": "ERROR"},
        },
    }


def _secrets(table: dict[str, Any]) -> Iterator[str]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _secrets(value)
        elif isinstance(value, SecretStr):
            yield value.get_secret_value()
        elif name == "api_key" and value:
            yield value


def _reference(record: logging.LogRecord, message: str) -> str:
    if named := getattr(record, "reference", ""):
        return named
    from orchestration import get_run_context

    if (run := get_run_context()) and run.reference:
        return run.reference
    mentioned = REFERENCE.search(message)
    return mentioned[0] if mentioned else ""
