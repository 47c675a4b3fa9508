"""A worker carries a new policy to the reviews that it finds, so that saving one stays quick."""

from orchestration import step, workflow


@workflow(name="approvals.apply_policy", version="1")
async def apply_policy(version: int) -> None:
    await refresh_reviews()


@step(timeout=3600)
def refresh_reviews() -> None:
    """Safe to run again: each review is brought up to the newest policy, under its own lock."""
    from approvals.actions.rerouting import apply_new_policy

    apply_new_policy()
