"""Reads the settings, and says which one is wrong and where."""

import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, EnvSettingsSource, InitSettingsSource, SettingsError

from lendwright.config.home import Home
from lendwright.config.schema import Config
from lendwright.errors import SetupError

PREFIX = "LENDWRIGHT_"
USUAL_NAMES = {"database_url": "DATABASE_URL", "celery_broker_url": "CELERY_BROKER_URL"}


class _Layers(BaseSettings, Config):  # type: ignore[misc]
    """Merges tables key by key: the environment wins over the file."""

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, **_: Any) -> tuple[Any, ...]:  # type: ignore[override]
        home = Home.find()
        usual = {name: os.environ[key] for name, key in USUAL_NAMES.items() if os.environ.get(key)}
        # A demo has known passwords, so it must never land in a real desk's database.
        demo = _read(home.demo_file) | dict.fromkeys(USUAL_NAMES) if home.is_demo else {}
        return (
            InitSettingsSource(cls, usual | demo),
            EnvSettingsSource(
                cls, env_prefix=PREFIX, env_nested_delimiter="__", env_ignore_empty=True
            ),
            _File(cls, _read(home.settings_file)),
        )


class _File(InitSettingsSource):
    """Sources are told apart by the names of their classes."""


def load() -> Config:
    try:
        return _Layers()
    except ValidationError as error:
        problems = "\n".join(f"  {_describe(each)}" for each in error.errors())
        where = f"{Home.find().settings_file} or the environment"
        raise SetupError(f"A setting in {where} is wrong:\n{problems}") from None
    except SettingsError as error:
        raise SetupError(f"A {PREFIX} variable that holds a list must be JSON: {error}.") from None


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot read {file}: {error}") from None


def _describe(problem: ErrorDetails) -> str:
    path = [str(part) for part in problem["loc"]]
    name = ".".join(path)
    variable = USUAL_NAMES.get(name, PREFIX + "__".join(path).upper())
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        near = get_close_matches(name, list(Config.model_fields), n=1, cutoff=0.75)
        message = "there is no such setting" + (f"; did you mean {near[0]}?" if near else "")
    return f"{name} ({variable}): {message}" if variable in os.environ else f"{name}: {message}"
