"""A workflow inside another shares its journal, so its steps and questions are the outer run's."""

from typing import TYPE_CHECKING, Any

from orchestration.context import Listener, RunContext
from orchestration.replay.calls import identify
from orchestration.replay.scopes import Scope, current_scope

if TYPE_CHECKING:
    from orchestration.definitions import FunctionalWorkflowDefinition


async def run_nested(
    definition: "FunctionalWorkflowDefinition",
    outer: Scope,
    message: Any,
    listener: Listener | None,
    session_context: Any = None,
) -> Any:
    key = identify(outer, definition.name, message)
    context = RunContext(outer.execution, definition.name, listener, session_context, f"{key}/")
    context.record_versions(**{definition.name: definition.version}, **definition.versions)
    token = current_scope.set(Scope(outer.execution, context, key, outer))
    try:
        return await definition.call(context, message)
    finally:
        current_scope.reset(token)
