from collections.abc import Sequence
from typing import Any

from django.db import connections, models

from orchestration.fetching import fetch


class SavedOften(models.Model):
    """Saves as any model does, but without the query compiler, which costs more than the write."""

    class Meta:
        abstract = True

    def _do_insert(self, manager: Any, using: str, fields: Any, returning: Any, raw: bool) -> Any:
        values = [getattr(self, f.attname) if raw else f.pre_save(self, True) for f in fields]
        if _any_expression(values):
            return super()._do_insert(manager, using, fields, returning, raw)  # type: ignore[misc]
        sql = _insert(self._meta.db_table, fields, returning)
        return _execute(using, sql, fields, values)

    def _do_update(self, *args: Any, **kwargs: Any) -> bool:
        _, using, pk, values, *_ = args
        fields, new = [field for field, _, _ in values], [value for _, _, value in values]
        if not fields or _any_expression(new):
            return super()._do_update(*args, **kwargs)
        sql = _update(self._meta.db_table, fields, self._meta.pk)
        return bool(_execute(using, sql, [*fields, self._meta.pk], [*new, pk]))


def _any_expression(values: Sequence[Any]) -> bool:
    return any(hasattr(value, "resolve_expression") for value in values)


def _columns(fields: Sequence[Any]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)


def _insert(table: str, fields: Sequence[Any], returning: Sequence[Any]) -> str:
    marks, answer = ", ".join(["%s"] * len(fields)), _columns(returning) or "1"
    return f'INSERT INTO "{table}" ({_columns(fields)}) VALUES ({marks}) RETURNING {answer}'


def _update(table: str, fields: Sequence[Any], key: Any) -> str:
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{table}" SET {changes} WHERE "{key.column}" = %s RETURNING 1'


def _execute(using: str, sql: str, fields: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    connection = connections[using]
    stored = [f.get_db_prep_save(v, connection) for f, v in zip(fields, values, strict=True)]
    return fetch(sql, stored, using)
