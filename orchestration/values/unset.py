"""Which fields of the pydantic models in a value were left at their defaults.

JSON holds every field, so that a default is not made anew on replay. Read back, all would count as
set, and `model_dump(exclude_unset=True)` would change.
"""

import dataclasses
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

# The unset names under "", and the same for each part under its name or position.
Unset = dict[str, Any]

_SCALARS = (str, int, float, type(None))


def find(value: Any) -> Unset:
    found: Unset = {
        str(place): inner
        for place, part in parts(value)
        if not isinstance(part, _SCALARS) and (inner := find(part))
    }
    if isinstance(value, BaseModel) and (
        names := type(value).model_fields.keys() - value.model_fields_set
    ):
        found[""] = sorted(names)
    return found


def restore(value: Any, unset: Unset) -> None:
    if isinstance(value, BaseModel):
        value.model_fields_set.difference_update(unset.get("", ()))
    for place, part in parts(value):
        if inner := unset.get(str(place)):
            restore(part, inner)


def parts(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, list | tuple):
        return enumerate(value)
    if isinstance(value, dict):
        return enumerate(value.values())
    if isinstance(value, BaseModel):
        return value
    if dataclasses.is_dataclass(value):
        return [(f.name, getattr(value, f.name, None)) for f in dataclasses.fields(value)]
    return ()
