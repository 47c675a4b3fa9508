"""How an application takes part in the review of its own proposals. Every hook is optional."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.forms import Form
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from approvals.models import Decision, Proposal, Review
from orchestration.fetching import fetch
from orchestration.models import Operation, Run
from orchestration.statuses import DONE

PASSAGE = 80
NOTHING_HAPPENED = ["pending", "stalled", "failed", "closed"]


def lock_reference(reference: str) -> None:
    fetch("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [reference])


def run_finished(proposal: Proposal) -> bool:
    run_id = proposal.run_id
    return run_id is not None and Run.objects.filter(pk=run_id, status=DONE).exists()


def not_acted_on(proposal: Proposal) -> bool:
    if proposal.review.committed_at is None:
        return not run_finished(proposal)
    operations = Operation.objects.filter(approval_id=proposal.pk)
    states = set(operations.values_list("state", flat=True))
    return bool(states) and states.issubset(NOTHING_HAPPENED)


def _is_plain(value: Any) -> bool:
    return not value or not isinstance(value, dict | list)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    return "—" if value in (None, "", [], {}) else str(value)


def _flatten(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if _is_plain(value):
        yield " › ".join(path), _text(value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten(inner, (*path, capfirst(key.replace("_", " "))))
    elif all(map(_is_plain, value)):
        yield " › ".join(path), "\n".join(map(_text, value))
    else:
        for number, inner in enumerate(value, 1):
            yield from _flatten(inner, (*path, str(number)))


def json_fields(content: Mapping[str, Any]) -> list[tuple[str, str]]:
    """A labelled line for every value, however deep: nothing is approved unseen."""
    lines = list(_flatten(content, ())) if content else []
    # PostgreSQL keeps no key order, so at least put the passages after the short values.
    return sorted(lines, key=lambda line: len(line[1]) > PASSAGE)


@dataclass(frozen=True)
class Kind:
    name: str
    # Takes the application's row lock for a reference, ahead of the proposal's.
    lock: Callable[[str], Any] = lock_reference
    # Told, in the same transaction, of a status that a decision, a withdrawal, expiry or the
    # policy brought about. Its last argument is what `lock` returned.
    on_change: Callable[[Review, Decision | None, Any], object] | None = None
    may_withdraw: Callable[[Proposal], bool] = not_acted_on
    fields: Callable[[Any], Sequence[tuple[Any, str]]] = json_fields
    evidence_template: str = ""
    evidence: Callable[[Proposal], dict[str, Any]] | None = None
    # The same evidence as JSON, for the API.
    evidence_data: Callable[[Proposal], dict[str, Any]] | None = None
    # Before it is cleaned, the form is given the version in question as its `proposal`.
    suggestion_form: type[Form] | None = None
    # Raises ValidationError. A kind without it takes no `latest_return`, which nothing would check.
    check_conditions: Callable[[Proposal, dict[str, Any]], object] | None = None
    clashes: Callable[[Sequence[Proposal]], Sequence[str]] | None = None
    # What came of a decision: a sentence, its tone, and whether that is final.
    result: Callable[[Proposal], tuple[str, str, bool]] | None = None
    url: Callable[[str], str] | None = None


_kinds: dict[str, Kind] = {}


def register(kind: Kind) -> Kind:
    _kinds[kind.name] = kind
    return kind


def kind_named(name: str) -> Kind:
    return _kinds.get(name) or Kind(name)


def home_of(proposal: Proposal) -> str:
    """Where its requester follows it."""
    url = kind_named(proposal.kind).url
    return url(proposal.reference) if url else proposal.get_absolute_url()
