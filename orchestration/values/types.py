"""Naming types in JSON, and checking values against them."""

import sys
import typing
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache, reduce
from operator import or_
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union
from weakref import WeakValueDictionary

import typing_extensions
from pydantic import BaseModel, PydanticUserError, TypeAdapter
from pydantic_core import to_json

from orchestration.content import Content

_MARKERS = (Required, NotRequired)
# Classes made inside a function have no path from their module, so remember those we have named.
_named: WeakValueDictionary[str, type] = WeakValueDictionary({"builtins:NoneType": NoneType})


@cache
def _script_name() -> str:
    """What a worker calls the running script when it imports the same file."""
    main = sys.modules["__main__"]
    return (
        main.__spec__.name if main.__spec__ else Path(vars(main).get("__file__", "__main__")).stem
    )


def path_of(defined: Any) -> str:
    """Names a class or a function alike in a script and in a worker."""
    module = _script_name() if defined.__module__ == "__main__" else defined.__module__
    return f"{module}:{defined.__qualname__}"


def class_name(cls: type) -> str:
    name = path_of(cls)
    if "<" in name or "[" in name:
        _named[name] = cls
    return name


def find_class(name: str) -> type:
    """Looks only in modules that are already imported: stored text never causes an import."""
    module, _, path = name.partition(":")
    for home in ["__main__", module] if module == _script_name() else [module]:
        found: Any = sys.modules.get(home)
        for part in path.split("."):
            found = getattr(found, part, None)
        if isinstance(found, type):
            return found
    if (found := _named.get(name)) is None:
        raise LookupError(f"the class {module}.{path} no longer exists")
    return found


def describe(hint: Any) -> Any:
    """JSON for an annotation, or None where it cannot be rebuilt elsewhere."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is None:
        return "..." if hint is ... else class_name(hint) if isinstance(hint, type) else None
    if origin is Literal:
        plain = all(type(choice) in (str, int, bool) for choice in arguments)
        return ["literal", *arguments] if plain else None
    parts = [describe(argument) for argument in arguments]
    if None in parts or not parts:
        return None
    return ["union" if origin in (Union, UnionType) else describe(origin), *parts]


def rebuild(description: Any) -> Any:
    """The annotation that `describe` saw. Raises LookupError if this process lacks a part."""
    if description is None:
        raise LookupError("the type has no portable description")
    if isinstance(description, str):
        return ... if description == "..." else find_class(description)
    origin, *parts = description
    if origin == "literal":
        return Literal[tuple(parts)]
    arguments = tuple(rebuild(part) for part in parts)
    return reduce(or_, arguments) if origin == "union" else rebuild(origin)[arguments]


def adapter_for(hint: Any) -> TypeAdapter[Any] | None:
    """None for an annotation that says nothing, or that pydantic does not know."""
    if hint is Any or hint is object:
        return None
    try:
        return _adapter(hint, repr(hint))
    except (PydanticUserError, TypeError, NameError):
        return None


@lru_cache(maxsize=1024)
def _adapter(hint: Any, _spelling: str) -> TypeAdapter[Any]:
    """`A | B` equals `B | A` but reads JSON differently, so the cache goes by spelling too."""
    adapter: TypeAdapter[Any] = TypeAdapter(_for_pydantic(hint, ()))
    if not adapter.pydantic_complete:
        raise NameError("The type names something that is imported only for type checking.")
    return adapter


def _for_pydantic(hint: Any, within: tuple[Any, ...]) -> Any:
    """Before Python 3.12, pydantic takes a TypedDict only from typing_extensions."""
    if hint in within:
        return dict[str, Any]
    if typing.is_typeddict(hint):
        fields = {}
        for name, part in typing.get_type_hints(hint, include_extras=True).items():
            # A marker counts first: `__optional_keys__` misses those in postponed annotations.
            optional = name in hint.__optional_keys__ and typing.get_origin(part) not in _MARKERS
            fields[name] = _for_pydantic(NotRequired[part] if optional else part, (*within, hint))
        make: Any = typing_extensions.TypedDict
        return make(hint.__name__, fields)
    origin: Any = typing.get_origin(hint)
    if origin not in (list, dict, tuple, Union, UnionType, Annotated, *_MARKERS):
        return hint
    parts = typing.get_args(hint)
    if (changed := tuple(_for_pydantic(part, within) for part in parts)) == parts:
        return hint
    return (Union if origin is UnionType else origin)[changed if changed[1:] else changed[0]]


def coerce(value: Any, hint: Any) -> Any:
    """Make a mapping a model, or a string a Content, but never "5" a number. Raises ValueError."""
    if type(value) is hint or hint is Any or hint is object:
        return value
    if isinstance(value, str) and hint in (Content, Content | None):
        return Content.from_text(value)
    if isinstance(value, Mapping) and isinstance(hint, type) and issubclass(hint, BaseModel):
        return hint.model_validate(dict(value))
    if adapter := adapter_for(hint):
        with suppress(ValueError):
            return adapter.validate_python(value, strict=True)
        return adapter.validate_json(to_json(value), strict=True)
    if isinstance(value, Mapping) and hasattr(hint, "from_dict"):
        return hint.from_dict(dict(value))
    outer = hint if isinstance(hint, UnionType) else typing.get_origin(hint) or hint
    outer = dict if typing.is_typeddict(outer) else outer
    if isinstance(outer, type | UnionType) and not isinstance(value, outer):
        raise ValueError(f"it is not an instance of {hint}")
    return value
