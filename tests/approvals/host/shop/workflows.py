import approvals
from orchestration import step, workflow
from shop.models import Refund


@step(atomic=True)
def pay(outcome: approvals.Outcome) -> None:
    outcome.require_in_force()
    Refund.objects.create(**outcome.content)


@workflow(name="shop.refund", version="1")
async def refund(job: dict) -> str:
    outcome = await approvals.review(
        approvals.Draft(
            kind="refund",
            reference=f"refund-{job['order']}",
            title=f"Refund for order {job['order']}",
            content={"order": job["order"], "amount": job["amount"]},
            requester_id=job["clerk"],
        )
    )
    if outcome.approved:
        await pay(outcome)
    return outcome.status
