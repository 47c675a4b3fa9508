"""A workflow with two versions, for runs that an administrator can migrate and retry."""

from orchestration import Migration, step, workflow
from orchestration.testing import drain


@step
def work(number: int) -> int:
    if _failing:
        raise RuntimeError("Failed, as it was told to.")
    return number


@workflow(name="faulty", version="1")
async def first(number: int) -> int:
    return await work(number)


@workflow(name="faulty", version="2")
async def second(number: int) -> int:
    return await work(number) + 1


@second.migration(from_version="1")
def carry_over(run: Migration) -> None:
    run.message += 1


_failing = False


def leave_failed(runs: int) -> None:
    """Call while no worker runs. They fail in this process alone, so a retry succeeds."""
    global _failing
    _failing = True
    for number in range(runs):
        first.start(number)
    drain(check=False)
