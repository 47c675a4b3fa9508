"""Saving rows without the query compiler, which costs more than the write."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections, models, transaction
from django.db.models.expressions import Combinable
from django.db.models.signals import post_save

from orchestration.fetching import fetch

# The fields to update, by name. None stands for a new row.
Changed = frozenset[str] | None
_AS_THEY_ARE = {str, bool, type(None)}


class SavedOften(models.Model):
    """Saves as any model does, on the default database, but sends no `pre_save`."""

    class Meta:
        abstract = True

    def save(self, *, update_fields: Iterable[str] | None = None, **options: Any) -> None:
        if any(isinstance(value, Combinable) for value in vars(self).values()):
            return super().save(update_fields=update_fields, **options)
        self._prepare_related_fields_for_save("save")  # type: ignore[attr-defined]
        changed: Changed = None
        if not (self._state.adding or self.pk is None or options.get("force_insert")):
            loaded = (f.name for f in self._meta.concrete_fields if f.attname in vars(self))
            if not (changed := frozenset(loaded if update_fields is None else update_fields)):
                return
        if (batch := _batch.get()) is None:
            _write({id(self): (self, changed)})
        else:
            batch.add(self, changed)


Writes = dict[int, tuple[SavedOften, Changed]]


class _Batch:
    def __init__(self) -> None:
        self.writes: Writes = {}

    def add(self, row: SavedOften, changed: Changed) -> None:
        _, earlier = self.writes.get(id(row), (row, changed))
        self.writes[id(row)] = row, earlier and changed and earlier | changed

    def flush(self) -> None:
        while self.writes:
            writes, self.writes = self.writes, {}
            _write(writes)

    def __call__(self, execute: Callable[..., Any], *statement: Any) -> Any:
        self.flush()
        return execute(*statement)


_batch: ContextVar[_Batch | None] = ContextVar("batch", default=None)


@contextmanager
def together() -> Iterator[None]:
    """Inside a transaction, send the saves of this block as one statement.

    It is sent at the block's end, or before any query, and only then do new rows get their serial
    ids. A row's triggers cannot count on seeing the other rows until all are written.
    """
    if _batch.get():
        yield
        return
    database, batch = connections[DEFAULT_DB_ALIAS], _Batch()
    assert database.in_atomic_block
    token = _batch.set(batch)
    try:
        with database.execute_wrapper(batch):
            yield
            batch.flush()
    finally:
        _batch.reset(token)


def flush() -> None:
    """Send what a `together()` block has gathered so far."""
    if batch := _batch.get():
        batch.flush()


def _write(writes: Writes) -> None:
    database = connections[DEFAULT_DB_ALIAS]
    statements, values = [], []
    for row, changed in writes.values():
        statement, fields = _statement(type(row), changed, row.pk is not None)
        statements.append(statement)
        for field in fields:
            value = field.pre_save(row, changed is None)
            plain = type(value) in _AS_THEY_ARE and not isinstance(field, models.JSONField)
            values.append(value if plain else field.get_db_prep_save(value, database))
    with transaction.mark_for_rollback_on_error():
        [keys] = fetch(_as_one(*statements), values)
        if None in keys:
            raise DatabaseError("A row that was to be updated is gone.")
    for (row, changed), key in zip(writes.values(), keys, strict=True):
        row.pk, row._state.adding, row._state.db = key, False, DEFAULT_DB_ALIAS
        post_save.send(
            type(row),
            instance=row,
            created=changed is None,
            update_fields=changed,
            raw=False,
            using=DEFAULT_DB_ALIAS,
        )


@lru_cache(maxsize=1024)
def _statement(model: type[SavedOften], changed: Changed, has_key: bool) -> tuple[str, list[Any]]:
    """The SQL, which returns the row's key, and the field of each of its values."""
    meta, key = model._meta, model._meta.pk
    if changed is None:
        fields = [field for field in meta.concrete_fields if has_key or field is not key]
        columns, marks = ", ".join(f'"{f.column}"' for f in fields), ", ".join(["%s"] * len(fields))
        sql = f"INSERT INTO {meta.db_table} ({columns}) VALUES ({marks})"
    else:
        named = {meta.get_field(name) for name in changed} - {key}
        fields = [field for field in meta.concrete_fields if field in named]
        changes = ", ".join(f'"{field.column}" = %s' for field in fields)
        sql = f'UPDATE {meta.db_table} SET {changes} WHERE "{key.column}" = %s'
        fields.append(key)
    return f'{sql} RETURNING "{key.column}"', fields


@lru_cache(maxsize=1024)
def _as_one(*statements: str) -> str:
    parts = ", ".join(f"row{n} AS ({statement})" for n, statement in enumerate(statements))
    return f"WITH {parts} SELECT {', '.join(f'(TABLE row{n})' for n in range(len(statements)))}"
