"""Querysets that are compiled once. Building one costs several times as much as running it."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Expression, F, Field, Func, IntegerField, Lookup, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.query import FlatValuesListIterable, ModelIterable
from django.db.transaction import TransactionManagementError

from orchestration.fetching import fetch

Row = TypeVar("Row")
Instance = TypeVar("Instance", bound=Model)
Arguments = ParamSpec("Arguments")


# `rows.values_list(HOW_MANY, flat=True)` is `rows.count()` as a queryset.
HOW_MANY = Func(template="count(*)", output_field=IntegerField())


class _Slot(Expression):
    """Stands for one positional argument while the queryset is compiled."""

    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class AnyOf(Lookup):
    """`field__in` for a prepared query: one statement for a list of any length."""

    def __init__(self, field: str, values: list[Any]) -> None:
        super().__init__(F(field), values)

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        field, before = self.process_lhs(compiler, connection)
        values, after = self.process_rhs(compiler, connection)
        # The subquery hides the list's length, for which the planner would plan afresh each time.
        array = f"{self.lhs.output_field.cast_db_type(connection)}[]"
        return f"{field} = ANY((SELECT {values}::{array})::{array})", [*before, *after]


def _written(parameter: Any) -> str:
    if isinstance(parameter, _Slot):
        return "%s"
    operations: Any = connection.ops
    return operations.compose_sql("%s", [parameter]).replace("%", "%%")


class _Statement:
    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self.compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = self.compiler.as_sql()
        # Constants are written in, or the plan that is kept could use no partial index.
        self.sql = sql.replace("%%", "%%%%") % tuple(map(_written, parameters))
        self.positions = [each.position for each in parameters if isinstance(each, _Slot)]
        self.locks = queryset.query.select_for_update
        self.converters = self.compiler.get_converters([each[0] for each in self.compiler.select])
        shape = queryset._iterable_class
        self.build: Callable[[Sequence[Any]], Any] = tuple
        if shape is ModelIterable:
            self.build = _instance_builder(self.compiler)
        elif shape is FlatValuesListIterable:
            self.build = lambda row: row[0]

    def run(self, values: Sequence[Any]) -> list[Any]:
        if self.locks and not connection.in_atomic_block:
            raise TransactionManagementError("Rows can be locked only inside a transaction.")
        bound = [values[position] for position in self.positions]
        rows: Iterable[Sequence[Any]] = fetch(self.sql, bound)
        if self.converters:
            rows = self.compiler.apply_converters(rows, self.converters)
        return [self.build(row) for row in rows]


def loaded(model: type[Instance], names: Iterable[str], values: Iterable[Any]) -> Instance:
    """`model.from_db` in a fifth of the time, for it calls no `__init__` and sends no signal."""
    instance = model.__new__(model)
    instance._state = ModelState()
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
    vars(instance).update(zip(names, values, strict=True))
    return instance


def _instance_builder(compiler: Any) -> Callable[[Sequence[Any]], Any]:
    build_instance = _builder(compiler.klass_info, compiler.select)

    def build(row: Sequence[Any]) -> Any:
        instance = build_instance(row)
        for name, place in compiler.annotation_col_map.items():
            setattr(instance, name, row[place])
        return instance

    return build


def _builder(info: dict[str, Any], select: list[Any]) -> Callable[[Sequence[Any]], Any]:
    """For one model of a row, with those that `select_related` joins to it."""
    model, places = info["model"], info["select_fields"]
    names = [select[place][0].target.attname for place in places]
    key = places[names.index(model._meta.pk.attname)]
    joined = [(each, _builder(each, select)) for each in info.get("related_klass_infos", ())]

    def build(row: Sequence[Any]) -> Any:
        if row[key] is None:
            return None
        instance = loaded(model, names, [row[place] for place in places])
        for join, build_other in joined:
            join["local_setter"](instance, other := build_other(row))
            if other is not None:
                join["remote_setter"](other, instance)
        return instance

    return build


def prepared(
    define: Callable[Arguments, QuerySet[Any, Row]],
) -> Callable[Arguments, list[Row]]:
    """Turns a function that returns a queryset into one that returns its rows.

    The body runs once, with placeholders for the positional arguments, so it may only hand those
    to lookups; they reach the driver as they are. Keyword arguments are real values, and each
    combination of them is compiled on its own. Rows are instances, or those of `values_list`.
    """

    @lru_cache(maxsize=64)
    def compiled(count: int, /, **constants: Any) -> _Statement:
        return _Statement(define(*map(_Slot, range(count)), **constants))  # type: ignore[arg-type]

    @wraps(define)
    def run(*values: Any, **constants: Any) -> list[Row]:
        return compiled(len(values), **constants).run(values)

    return run
