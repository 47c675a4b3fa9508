import pytest
from django.db import transaction
from django.db.models import F
from django.db.transaction import TransactionManagementError

from loans.models import Loan, Person
from orchestration.models import AuditEntry
from orchestration.prepared import AnyOf, prepared
from tests.support.desk import booked


def with_relations(reference):
    loans = Loan.objects.select_related("borrower", "request__proposal", "change", "receipt")
    return loans.filter(reference=reference).annotate(name=F("borrower__name"))


def names(ids, *, limit):
    people = Person.objects.filter(AnyOf("pk", ids)).order_by("username")
    return people.values_list("username", flat=True)[:limit]


def stored(row):
    return row and {field.attname: getattr(row, field.attname) for field in row._meta.fields}


def test_a_prepared_query_gives_what_its_queryset_gives(cast, shelf, django_assert_num_queries):
    query = prepared(with_relations)
    for person in (cast.owner, cast.colleague):
        reference = booked(person).reference
        expected = with_relations(reference).get()
        with django_assert_num_queries(1):
            (found,) = query(reference)
            assert (found.name, found.change) == (person.name, None)
            assert stored(found) == stored(expected)
            assert stored(found.request.proposal) == stored(expected.request.proposal)
    assert query("no such loan'") == []


def test_lists_of_any_length_and_constants(cast):
    query, ids = prepared(names), [cast.owner.pk, cast.admin.pk, cast.desk.pk]
    assert query(ids, limit=2) == ["admin", "desk"]
    assert query(ids[:1], limit=2) == ["owner"]
    assert query(ids, limit=1) == ["admin"]
    assert query([], limit=1) == []


def test_a_lock_needs_a_transaction_every_time(cast):
    query = prepared(lambda pk: Person.objects.select_for_update().filter(pk=pk))
    with transaction.atomic():
        assert query(cast.owner.pk) == [cast.owner]
    with pytest.raises(TransactionManagementError):
        query(cast.owner.pk)


def test_a_row_that_is_saved_often_is_saved_as_any_other(cast, shelf):
    entry = AuditEntry.objects.create(code="x", data={"a": [1, None, "%s"]})
    assert stored(AuditEntry.objects.get(pk=entry.pk)) == stored(entry)
    loan = booked(cast.owner)
    loan.reason, loan.reminded, loan.why = "New", F("reference"), "not saved"
    loan.save(update_fields=["reason"])
    loan.save(update_fields=["reminded"])
    loan.refresh_from_db()
    assert (loan.reason, loan.reminded, loan.why) == ("New", loan.reference, "")
