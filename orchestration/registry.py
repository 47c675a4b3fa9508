"""The workflows and steps that this process has defined."""

import logging
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestration.definitions import FunctionalWorkflowDefinition as Definition
    from orchestration.replay.calls import Step

logger = logging.getLogger("orchestration")

STEPS: dict[str, "Step"] = {}
_defined: dict[tuple[str, str], dict[str, "Definition"]] = {}


def add(definition: "Definition") -> None:
    function = definition.function
    # A script's own copy of a module, or a definition made inside a function, rivals nothing.
    is_fixed = function.__module__ != "__main__" and "<locals>" not in function.__qualname__
    origin = f"{function.__module__}.{function.__qualname__}" if is_fixed else ""
    rivals = _defined.setdefault((definition.name, definition.version), {})
    rivals.pop(origin, None)
    rivals[origin] = definition
    changed()


def changed() -> None:
    definitions.cache_clear()
    servable.cache_clear()


@cache
def definitions() -> dict[tuple[str, str], "Definition"]:
    """Leaves out a name that two modules claim, since a run would not say which it meant."""
    found = {}
    for (name, version), rivals in list(_defined.items()):
        if len(origins := [origin for origin in rivals if origin]) > 1:
            logger.warning(
                "Workers will not run workflow %r, because it is defined by %s. Give each its "
                "own @workflow(name=...) or version.",
                name,
                " and ".join(origins),
            )
        else:
            found[name, version] = next(reversed(rivals.values()))
    return found


def successor(name: str, version: str) -> "Definition | None":
    """The definition that has a migration from this version."""
    later = (d for d in definitions().values() if d.name == name and version in d.migrations)
    return next(later, None)


@cache
def servable() -> dict[str, "Definition"]:
    """Which definition carries on each `name@version`: its own, or else one it migrates to."""
    known = definitions().values()
    migrated = {f"{d.name}@{version}": d for d in known for version in d.migrations}
    return migrated | {f"{d.name}@{d.version}": d for d in known}
