"""Loading only the stored rows that a file may mean, so that its cost follows its own size."""

from collections.abc import Iterable

from django.db.models import BooleanField, Q
from django.db.models.expressions import RawSQL

from loans.importing.cells import folded


def may_be_among(column: str, cells: Iterable[str]) -> Q:
    """True at least where the SQL `column` equals a cell once both are `folded` or `unpadded`.

    The database folds only ASCII as Python does, so any other text passes, for Python to compare.
    """
    keys = list({folded(cell).strip("0.") for cell in cells if cell})
    if not keys:
        return Q(pk__in=[])
    sql = f"""octet_length({column}) > length({column})
        OR {column} <> '' AND btrim(lower({column} COLLATE "C"), '0.') = ANY (%s::text[])"""
    return Q(RawSQL(sql, [keys], BooleanField()))
