"""Runs that pause under one version of the code and wake under another."""

import sys
from io import StringIO
from types import ModuleType

import pytest
from django.core.management import CommandError, call_command

from orchestration import RunHeld, controls, queries, registry
from orchestration.models import AuditEntry, Run
from orchestration.testing import drain

FIRST = """
from dataclasses import dataclass
from orchestration import step, workflow

@dataclass
class Price:
    amount: int

@step(version="tool 3")
async def quote(tally):
    return Price(tally.hit("quote") * 10)

@workflow(name="order", version="1", versions={"model": "small"})
async def order(tally, ctx):
    ctx.record_versions(prompt="7")
    price = await quote(tally)
    await ctx.request_info("Buy?", bool, request_id="buy")
    return f"first {price.amount}"
"""
SECOND = """
from orchestration import step, workflow

@step
async def cents(tally):
    return tally.hit("quote") * 1000

@workflow(name="order", version="2")
async def newer(tally, ctx):
    price = await cents(tally)
    await ctx.request_info("Buy?", bool, request_id="buy")
    return f"second {price}"
"""
MIGRATION = """
@newer.migration(from_version="1")
def to_cents(run):
    run.rename_step("quote", "cents")
    run.convert_results("cents", lambda price: price["amount"] * 100)
"""
WITHOUT_THE_STEP = """
from orchestration import workflow

@workflow(name="order", version="1")
async def order(tally, ctx):
    await ctx.request_info("Buy?", bool, request_id="buy")
    return "free"
"""


@pytest.fixture
def deploy(database, monkeypatch):
    """Replaces the module `shop`, and forgets what its last version defined."""

    def forget():
        for name in ("quote", "cents"):
            registry.STEPS.pop(name, None)
        for version in "12":
            registry._defined.pop(("order", version), None)
        registry.changed()

    def deploy(source):
        forget()
        monkeypatch.setitem(sys.modules, "shop", module := ModuleType("shop"))
        exec(source, vars(module))
        return module

    yield deploy
    forget()


@pytest.fixture
def waiting(deploy, tally):
    handle = deploy(FIRST).order.start(tally)
    drain()
    return handle


def answered(handle):
    handle.respond("buy", True)
    drain(check=False)
    return handle.result(0)


def command(*arguments):
    call_command(*arguments, stdout=(printed := StringIO()))
    return printed.getvalue()


def test_a_run_shows_its_versions_and_what_would_run_again(waiting):
    shown = command("show_run", str(waiting.id))
    assert "Versions: workflow 1, model small, prompt 7, quote tool 3" in shown
    assert "Replayed from the journal: quote\n" in shown
    assert "Waiting for answers to: buy" in shown


@pytest.mark.parametrize(
    ("source", "output"),
    [
        (FIRST.replace("    return Price", "    # A comment.\n    return Price"), "first 10"),
        (FIRST + SECOND, "first 10"),
        (SECOND + MIGRATION, "second 1000"),
    ],
    ids=["a comment", "both versions", "a migration"],
)
def test_a_run_goes_on_without_repeating_its_step(deploy, waiting, tally, source, output):
    deploy(source)
    assert command("stranded_runs") == "No run would be stranded.\n"
    assert (answered(waiting), tally["quote"]) == (output, 1)


@pytest.mark.parametrize(
    ("source", "listed", "reason"),
    [
        (SECOND, "version is not defined", "No worker has version 1"),
        (WITHOUT_THE_STEP, "no longer exist: quote", "no longer exist: quote"),
    ],
    ids=["its version", "its step"],
)
def test_a_run_whose_code_is_gone_is_listed_and_held(deploy, waiting, source, listed, reason):
    deploy(source)
    with pytest.raises(CommandError, match="would be held: 1"):
        call_command("stranded_runs", stdout=(printed := StringIO()))
    assert str(waiting.id) in printed.getvalue()
    assert listed in printed.getvalue()
    with pytest.raises(RunHeld, match=reason):
        answered(waiting)

    deploy(FIRST)
    waiting.resume()
    drain()
    assert waiting.result(0) == "first 10"


def test_a_value_whose_class_is_gone_holds_the_run_until_it_is_back(deploy, waiting, tally):
    deploy(FIRST.replace("Price", "Cost"))
    with pytest.raises(RunHeld, match=r"step 'quote'.*shop\.Price no longer exists"):
        answered(waiting)
    assert Run.objects.get().reason == "run.undecodable"

    deploy(FIRST)
    waiting.resume()
    drain()
    assert (waiting.result(0), tally["quote"]) == ("first 10", 1)


def test_a_migration_that_fails_holds_the_run_unchanged(deploy, waiting):
    deploy(SECOND + MIGRATION.replace('"amount"', '"sum"'))
    with pytest.raises(RunHeld, match="to_cents failed"):
        answered(waiting)
    assert queries.what_runs_again(Run.objects.get()).kept == ["quote"]


def test_an_administrator_migrates_a_run_that_could_have_stayed(deploy, waiting, cast):
    deploy(FIRST + SECOND + MIGRATION.replace('["amount"]', ".amount"))
    controls.migrate(waiting.id, cast.admin, "Prices are in cents now")
    assert answered(waiting) == "second 1000"
    assert AuditEntry.objects.filter(code="run.manual_migrate").count() == 1
