"""Reading a workflow's or a step's parameters: where the context goes, and the annotated types."""

import inspect
import typing
from collections.abc import Callable
from functools import cached_property
from inspect import Parameter
from types import SimpleNamespace
from typing import Any

from orchestration.values.codec import Adapter
from orchestration.values.types import adapter_for

_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._namespace = getattr(inspect.unwrap(function), "__globals__", {})
        self._whole = inspect.signature(function)
        everything = list(self._whole.parameters.values())
        named = [p for p in everything if p.kind not in _VARIADIC]
        annotated = [p for p in named if self._is_context(p.annotation)]
        self.context = next(iter(annotated or [p for p in named if p.name == "ctx"]), None)
        self.inputs = [p for p in named if p is not self.context]
        rest = [p for p in everything if p is not self.context]
        self._own = self._whole.replace(parameters=rest)
        self._place = everything.index(self.context) if self.context else 0
        self._arity = len(rest) if all(p.kind in _POSITIONAL for p in rest) else -1

    def _is_context(self, annotation: Any) -> bool:
        hint = self.resolve(annotation) if isinstance(annotation, str) else annotation
        if hint is Any and isinstance(annotation, str):
            return annotation.split("|")[0].strip(" '\"").rpartition(".")[2] == "RunContext"
        options = typing.get_args(hint) if type(None) in typing.get_args(hint) else (hint,)
        return any(getattr(option, "is_run_context", False) is True for option in options)

    def resolve(self, annotation: Any) -> Any:
        """Any, if there is no annotation or it names something that is out of reach."""
        if annotation is Parameter.empty:
            return Any
        holder = SimpleNamespace(__annotations__={"it": annotation})
        try:
            return typing.get_type_hints(holder, self._namespace, include_extras=True)["it"]
        except (NameError, AttributeError, TypeError, SyntaxError):
            return Any

    @cached_property
    def returns(self) -> Adapter:
        return adapter_for(self.resolve(self._whole.return_annotation))

    def values(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The arguments in the order declared, however the caller spelt them."""
        if not kwargs and len(args) == self._arity:
            return args
        bound = self._own.bind(*args, **kwargs)
        bound.apply_defaults()
        return tuple(bound.arguments.values())

    def without_context(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Callers may pass the context themselves; it is no part of a call's identity."""
        assert self.context is not None
        if len(args) > self._place and getattr(type(args[self._place]), "is_run_context", False):
            args = args[: self._place] + args[self._place + 1 :]
        return args, {name: value for name, value in kwargs.items() if name != self.context.name}

    def with_context(
        self, context: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        if self.context is None:
            return args, kwargs
        if self.context.kind in _POSITIONAL and len(args) >= self._place:
            return (*args[: self._place], context, *args[self._place :]), kwargs
        return args, {**kwargs, self.context.name: context}
