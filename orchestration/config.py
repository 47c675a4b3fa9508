"""The engine's settings: the `ORCHESTRATION` dict in Django's settings."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class EngineConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    lease_seconds: float = Field(
        30, ge=0.5, le=3600, description="How long a silent worker keeps its runs."
    )
    workflows: list[str] = Field([], description="Further modules for workers to load.")
    poll_seconds: float = Field(
        1, gt=0, le=60, description="How often a worker looks for due runs unprompted."
    )
    max_runs: int = Field(500, ge=1, description="Runs that one worker process executes at once.")
    orm_threads: int = Field(
        8, ge=1, description="Threads, and so connections, for plain `def` steps in one process."
    )
    shutdown_seconds: float = Field(
        10, ge=0, description="How long a stopping worker lets running steps finish."
    )
    max_crashes: int = Field(
        5, ge=1, description="Workers that a run may take down in a row before it is held."
    )
    max_payload_bytes: int = Field(
        1_048_576, ge=1024, description="The largest message, step result, answer or output."
    )
    retention_days: float | None = Field(
        30, gt=0, description="How long ended runs and their journals are kept."
    )


_validated: list[Any] = [None, None]


def engine_config() -> EngineConfig:
    """Validates again only when the setting has changed, since every `start` asks."""
    from django.conf import settings

    stated = getattr(settings, "ORCHESTRATION", {})
    if stated != _validated[0]:
        _validated[:] = dict(stated), EngineConfig.model_validate(stated)
    return _validated[1]
