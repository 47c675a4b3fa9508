"""Every sentence that the desk stores as a code."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime
from functools import partial
from typing import Any

import loans.desk.wordings
import loans.importing.wordings
import loans.reading.wordings
import loans.recovery.wordings  # noqa: F401
from approvals import dates
from loans.wordings.events import EVENTS, NOTICES
from loans.wordings.problems import OFFERS, PROBLEMS
from orchestration import wording


def _say(sentence: object, data: Mapping[str, Any]) -> str:
    shown = defaultdict(str, {name: _shown(name, value) for name, value in data.items()})
    if "starts_at" in data:
        period = (datetime.fromisoformat(data[name]) for name in ("starts_at", "ends_at"))
        shown["period"] = dates.period(*period)
    chosen = sentence(data) if callable(sentence) else sentence
    return str(chosen) % shown


def _shown(name: str, value: Any) -> Any:
    if name.endswith("_at"):
        return dates.when(datetime.fromisoformat(value))
    if name.endswith("_day"):
        return dates.day(date.fromisoformat(value))
    if name == "cause":
        return wording.say(value, {})
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return value


wording.register(
    {
        f"loan.{code}": partial(_say, sentence)
        for code, sentence in {**PROBLEMS, **OFFERS, **EVENTS, **NOTICES}.items()
    }
)
