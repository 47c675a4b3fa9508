"""One look for due runs, in which another worker gets in first."""

from psycopg.errors import UniqueViolation

from orchestration import workflow
from orchestration.workers.claims import Claimer


def test_losing_a_capped_runs_turn_keeps_the_other_claims(database):
    class Outrun(Claimer):
        def _claim(self, workflows, limit, suspects):
            if workflows == ["one_at_a_time@1"]:
                raise UniqueViolation
            return super()._claim(workflows, limit, suspects)

    async def nothing():
        pass

    workflow(name="one_at_a_time", max_concurrent=1)(nothing).start(lock="shared")
    free = workflow(name="any_number")(nothing).start()
    claimer = Outrun("worker", 30)
    claims = claimer.claim(10)
    claimer.line.close()
    assert [claim.run.lease.run_id for claim in claims] == [free.id]
