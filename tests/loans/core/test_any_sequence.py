"""Whatever is done in whatever order, no unit is promised twice and the records agree."""

from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import combinations

import pytest
import time_machine
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run

from loans import chores
from loans.actions import custody, requests
from loans.availability import free_by_period, free_counts
from loans.models import Claim, Custody, Downtime, EquipmentModel, Loan, Unit
from loans.terms import Ask, quantities
from orchestration.refusals import Conflict
from orchestration.testing import drain
from tests.support.cast import person, stock
from tests.support.database import empty_tables
from tests.support.desk import give

TAGS = ["A-1", "A-2", "P-1", "P-2", "P-3"]
HOUR = timedelta(hours=1)
line = st.one_of(
    st.fixed_dictionaries({"model": st.sampled_from(["A", "P"]), "quantity": st.integers(1, 2)}),
    st.just({"tag": "A-1"}),
)
items = st.lists(line, min_size=1, max_size=2)
which = st.integers(0, 50)


def refusable():
    return suppress(ValidationError, Conflict, PermissionDenied)


class Desk(RuleBasedStateMachine):
    def __init__(self, clock, service):
        super().__init__()
        empty_tables()
        self.clock, self.service = clock, service
        self.desk = person("desk", "desk")
        self.owner = person("owner", supervisor=person("boss", "supervisor"))
        self.models = [stock("A", "Any", *TAGS[:2]), stock("P", "Any", *TAGS[2:], pooled=True)]
        self.references = []

    def pick(self, n):
        recent = self.references[-4:]
        return recent[n % len(recent)]

    def approve_latest(self, reference):
        drain()
        loan = Loan.objects.get(reference=reference)
        if loan.latest.state == "ready_for_review":
            give(loan, "approve")

    @rule(items=items, start=st.integers(0, 4), length=st.integers(1, 6), then=st.integers(0, 3))
    def request(self, items, start, length, then):
        begins = timezone.now().replace(microsecond=0) + start * HOUR
        reference = requests.submit(
            self.owner, Ask(items, begins, begins + length * HOUR)
        ).reference
        self.references.append(reference)
        if then > 0:
            self.approve_latest(reference)
        if then > 1:
            drain()
            self.hand_over(-1, None)

    @precondition(lambda self: self.references)
    @rule(n=which)
    def approve(self, n):
        self.approve_latest(self.pick(n))

    @precondition(lambda self: self.references)
    @rule(n=which, items=st.none() | items, longer=st.integers(-2, 4), approved=st.booleans())
    def change(self, n, items, longer, approved):
        loan = Loan.objects.get(reference=self.pick(n))
        with refusable():
            ask = Ask(items=items, ends_at=loan.ends_at + longer * HOUR)
            requests.revise(self.owner, loan.reference, ask)
        if approved:
            self.approve_latest(loan.reference)

    @precondition(lambda self: self.references)
    @rule(n=which)
    def cancel(self, n):
        with refusable():
            requests.cancel(self.owner, self.pick(n))

    @precondition(lambda self: self.references)
    @rule(n=which, tag=st.none() | st.sampled_from(TAGS))
    def hand_over(self, n, tag):
        with refusable():
            custody.hand_over(self.desk, self.pick(n), tag and [tag])

    @precondition(lambda self: self.references)
    @rule(n=which)
    def swap(self, n):
        loan = Loan.objects.get(reference=self.pick(n))
        for unit in Unit.objects.filter(pk__in=loan.unit_ids[:1]):
            with refusable():
                custody.swap(self.desk, loan.reference, unit.tag)

    @rule(n=which, condition=st.sampled_from(["good", "good", "damaged"]))
    def take_back(self, n, condition):
        if out := list(Custody.objects.filter(back_at=None).order_by("pk")):
            custody.take_back(self.desk, [out[n % len(out)].unit.tag], condition)

    @rule(tag=st.sampled_from(TAGS), start=st.integers(0, 4))
    def maintain(self, tag, start):
        begins = timezone.now() + start * HOUR
        Downtime.objects.create(unit=Unit.objects.get(tag=tag), period=(begins, begins + HOUR))

    @rule(hours=st.integers(1, 3))
    def wait(self, hours):
        self.clock.shift(hours * HOUR)
        chores.expire_requests()

    @invariant()
    def nothing_is_promised_twice(self):
        drain()
        standing = list(Loan.objects.filter(state__in=["confirmed", "on_loan"]))
        for first, second in combinations(standing, 2):
            if first.starts_at < second.ends_at and second.starts_at < first.ends_at:
                assert not set(first.unit_ids) & set(second.unit_ids)
        model_of = dict(Unit.objects.values_list("pk", "model"))
        claims = list(Claim.objects.all())
        for loan in standing:
            assert len(set(loan.unit_ids)) == len(loan.unit_ids)
            assert Counter(map(model_of.get, loan.unit_ids)) <= quantities(loan.items)
            for unit in loan.unit_ids:
                (held,) = [c.period for c in claims if (c.loan_id, c.unit_id) == (loan.pk, unit)]
                assert held.lower <= loan.starts_at and loan.ends_at <= held.upper
        assert {claim.loan_id for claim in claims} <= {loan.pk for loan in standing}
        for held in Custody.objects.filter(back_at=None).select_related("loan"):
            assert held.loan.state == "on_loan" and held.unit_id in held.loan.unit_ids

    def teardown(self):
        now = timezone.now()
        for model in EquipmentModel.objects.all():
            periods = [(now + n * HOUR, now + (n + 2) * HOUR) for n in range(4)]
            counted = [free_counts([model.pk], *period)[model.pk] for period in periods]
            assert free_by_period(model.pk, periods) == counted
        if self.service:
            theirs = {
                booking["reference"]: sorted(booking["units"])
                for booking in self.service.bookings("active")
                if datetime.fromisoformat(booking["ends_at"]) > now
                and booking["reference"] in self.references
            }
            ours = Loan.objects.filter(state__in=["confirmed", "on_loan"], ends_at__gt=now)
            tags = dict(Unit.objects.values_list("pk", "tag"))
            assert theirs == {o.reference: sorted(map(tags.get, o.unit_ids)) for o in ours}


@pytest.mark.parametrize("in_ledger", [True, False])
def test_no_unit_is_claimed_twice_and_no_pool_is_overdrawn(database, outside, in_ledger):
    service = None if in_ledger else outside()
    with time_machine.travel(timezone.now()) as clock:
        limits = hypothesis_settings(max_examples=8, stateful_step_count=25)
        run(lambda: Desk(clock, service), settings=limits)
