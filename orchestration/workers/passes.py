"""One pass through a claimed run on a worker, from loading it to letting it go."""

import logging

from orchestration import audit, faults, statuses
from orchestration.errors import CheckpointError, RunHeld, RunLost
from orchestration.pool import in_pool
from orchestration.replay.execution import Execution
from orchestration.replay.journal import Journal
from orchestration.replay.outcomes import Interrupted, Outcome, failure, is_database_outage
from orchestration.replay.restoring import resumed
from orchestration.storage.checkpoints import Move
from orchestration.storage.database import DatabaseCheckpointStorage
from orchestration.values.exceptions import summary
from orchestration.versions import migrate
from orchestration.workers.claims import Claim

logger = logging.getLogger("orchestration")


class KeepsCrashing(RunHeld):
    reason = "run.keeps_crashing"


async def make_pass(
    claim: Claim, storage: DatabaseCheckpointStorage, max_crashes: int
) -> Outcome | None:
    """None if the run was lost, or could not be let go and has to wait for its lease to lapse."""
    journal = resumed(storage, claim.run)
    journal.owed = bool(journal.pending)
    lease = journal.lease
    about = {"reference": lease.reference}
    outcome = await _execute(claim, journal, max_crashes)
    if isinstance(outcome.error, RunLost):
        return None
    move = outcome.move
    if move.status == statuses.WAITING:
        faults.point("run.before_park", run_id=lease.run_id)
    elif move.status in statuses.ENDED:
        faults.point("run.before_finish", run_id=lease.run_id)
    try:
        await journal.save(move)
    except RunLost:
        return None
    except CheckpointError as error:
        logger.error("Run %s will be taken up again. %s", lease.run_id, error, extra=about)
        return None
    if move.status in (statuses.FAILED, statuses.HELD):
        logger.error(
            "Run %s of %s is %s.",
            lease.run_id,
            journal.workflow,
            move.status,
            exc_info=outcome.error,
            extra=about,
        )
        await in_pool(_note_trouble, journal, move)
    return outcome


async def _execute(claim: Claim, journal: Journal, max_crashes: int) -> Outcome:
    try:
        if claim.crashes >= max_crashes:
            raise KeepsCrashing(_crashes_detail(claim, journal))
        if journal.lease.halt:
            return Outcome(Move(statuses.READY, crashes=claim.crashes))
        migrate(journal, claim.definition)
    except RunHeld as held:
        return failure(held)
    claim.execution = Execution(claim.definition, journal)
    length = len(journal.saved)
    outcome = await claim.execution.run()
    error = outcome.error
    if error and (isinstance(error, Interrupted | CheckpointError) or is_database_outage(error)):
        crashes = 1 if len(journal.saved) > length + 2 else claim.crashes + 1
        logger.warning("Run %s was interrupted: %s", journal.lease.run_id, error)
        delay = min(0.25 * 3 ** (crashes - 1), 60)
        outcome.move = Move(statuses.READY, "run.interrupted", summary(error), "", delay, crashes)
    return outcome


def _crashes_detail(claim: Claim, journal: Journal) -> str:
    steps = ", ".join(sorted({entry.step for entry in journal.history.began.values()}))
    return (
        f"The run was cut short {claim.crashes} times in a row without getting any further"
        f"{f', in step {steps}' if steps else ''}. Find out from the worker's log why it or its "
        "database connection died, then retry the run."
    )


def _note_trouble(journal: Journal, move: Move) -> None:
    lease = journal.lease
    audit.record(
        f"run.became_{move.status}",
        reference=lease.reference,
        run_id=lease.run_id,
        workflow=journal.workflow,
        reason=move.reason,
    )
