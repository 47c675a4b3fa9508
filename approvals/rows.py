"""The few statements that every publication, decision and recheck runs.

They are plain SQL because building each through the ORM costs more than running it.
"""

import json
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import connection, models
from django.db.transaction import TransactionManagementError
from django.utils import timezone

from approvals.models import Proposal, Review
from approvals.policy import Policy, parse
from orchestration.fetching import fetch
from orchestration.prepared import loaded

Row = TypeVar("Row", bound=models.Model)

_POLICY = """(
    SELECT (rules || jsonb_build_object('version', version))::text
    FROM approvals_policyversion ORDER BY version DESC LIMIT 1
)"""
_COLUMNS = ", ".join(
    f'{model._meta.db_table}."{field.column}"'
    for model in (Proposal, Review)
    for field in model._meta.concrete_fields
)
_REVIEWS = f"""
    SELECT {_POLICY}, {_COLUMNS}
    FROM approvals_proposal JOIN approvals_review ON proposal_id = id
"""
_LOCK = "FOR NO KEY UPDATE OF approvals_review"


def _fetch(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    return fetch(sql, values)


def _build(model: type[Row], values: Sequence[Any]) -> Row:
    fields = model._meta.concrete_fields
    decoded = [
        json.loads(value) if isinstance(field, models.JSONField) else value
        for field, value in zip(fields, values, strict=True)
    ]
    return loaded(model, [field.attname for field in fields], decoded)


def _review(row: Sequence[Any]) -> tuple[Review, Policy]:
    split = 1 + len(Proposal._meta.concrete_fields)
    review = _build(Review, row[split:])
    review.proposal = _build(Proposal, row[1:split])
    return review, parse(row[0])


def load(proposal_id: Any, *, lock: bool = False) -> tuple[Review, Policy]:
    """A review with its proposal, and the policy in force."""
    if lock and not connection.in_atomic_block:
        raise TransactionManagementError("A proposal can be locked only inside a transaction.")
    for row in _fetch(f"{_REVIEWS} WHERE id = %s {_LOCK if lock else ''}", proposal_id):
        return _review(row)
    raise Review.DoesNotExist(proposal_id)


def lock_latest(reference: str) -> tuple[Review | None, Policy]:
    sql = f"{_REVIEWS} WHERE reference = %s ORDER BY version DESC LIMIT 1 {_LOCK}"
    for row in _fetch(sql, reference):
        return _review(row)
    return None, current_policy()


def current_policy() -> Policy:
    return parse(_fetch(f"SELECT {_POLICY}")[0][0])


def identify(proposal_id: Any) -> tuple[str, str]:
    """Its kind and reference, which the application's lock needs before the proposal's."""
    for kind, reference in _fetch(
        "SELECT kind, reference FROM approvals_proposal WHERE id = %s", proposal_id
    ):
        return kind, reference
    raise Review.DoesNotExist(proposal_id)


def stand_ins(principals: Collection[str]) -> list[tuple[str, str]]:
    """(deputy, principal) for each stand-in in force now."""
    sql = """
        SELECT deputy_id::text, principal_id::text FROM approvals_standin
        WHERE ends_at > %s AND starts_at <= %s AND ended_at IS NULL
          AND principal_id::text = ANY(%s) ORDER BY id
    """
    now = timezone.now()
    return _fetch(sql, now, now, list(principals)) if principals else []


def commit(proposal_id: Any) -> None:
    sql = """
        UPDATE approvals_review SET committed_at = %s
        WHERE proposal_id = %s AND status = 'approved' AND committed_at IS NULL RETURNING 1
    """
    _fetch(sql, timezone.now(), proposal_id)


def stop_asking(proposal_id: Any) -> None:
    """Nobody needs a mail, or an unread notice, about a review that has closed."""
    sql = """
        UPDATE approvals_notice SET read_at = %s, mail_due = false WHERE id IN (
            SELECT id FROM approvals_notice WHERE asks_about = %s AND read_at IS NULL
            FOR UPDATE SKIP LOCKED
        ) RETURNING 1
    """
    _fetch(sql, timezone.now(), proposal_id)


@cache
def _statement(model: type[models.Model], adding: bool) -> tuple[str, list[Any]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    marks = ", ".join("%s" for _ in fields)
    if adding:
        return f"INSERT INTO {meta.db_table} ({columns}) VALUES ({marks})", fields
    where = f'WHERE "{meta.pk.column}" = %s'
    return f"UPDATE {meta.db_table} SET ({columns}) = ({marks}) {where}", [*fields, meta.pk]


def save(*rows: models.Model) -> None:
    """Insert new rows and update loaded ones, all in one statement. Serial ids stay unset."""
    statements, values = [], []
    for number, row in enumerate(rows):
        sql, fields = _statement(type(row), row._state.adding)
        statements.append(f"row{number} AS ({sql})")
        values += [f.get_db_prep_save(getattr(row, f.attname), connection) for f in fields]
    _fetch(f"WITH {', '.join(statements)} SELECT", *values)
    for row in rows:
        row._state.adding, row._state.db = False, connection.alias
