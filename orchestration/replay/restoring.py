"""Choosing the journal that a checkpoint id leads to: the run's own, or a fork's."""

from collections.abc import Mapping
from typing import Any

from orchestration import statuses
from orchestration.errors import RunLost, UnknownCheckpoint
from orchestration.replay.answers import is_repeat, undelivered
from orchestration.replay.history import History
from orchestration.replay.journal import Journal
from orchestration.storage.base import RunStorage, StoredRun
from orchestration.storage.checkpoints import CheckpointStorage, load_journal


async def restore(
    workflow: str, storage: CheckpointStorage, checkpoint_id: str, responses: Mapping[str, Any]
) -> tuple[Journal, Mapping[str, Any]]:
    """The journal to carry on, and the responses that it has still to be given.

    A run's latest checkpoint resumes that run; an earlier one forks it. Answers that the run
    already has are a repeated delivery, and must not fork it into doing its later steps twice.
    """
    checkpoint = await load_journal(storage, checkpoint_id)
    if checkpoint.workflow_name != workflow:
        raise UnknownCheckpoint(
            f"Checkpoint {checkpoint_id} belongs to workflow {checkpoint.workflow_name!r}, not "
            f"{workflow!r}. Restore it with that workflow."
        )
    if not isinstance(storage, RunStorage):
        return Journal.fork(workflow, storage, checkpoint.entries), responses
    run = await storage.read_run(checkpoint.run_id)
    if any(entry.checkpoint for entry in run.journal[checkpoint.position :]):
        then, now = History(checkpoint.entries), History(run.journal)
        asked = {question.request_id: now.questions[question.key] for question in then.pending()}
        if not responses or not all(
            request_id in asked and is_repeat(asked[request_id], value)
            for request_id, value in responses.items()
        ):
            return Journal.fork(workflow, storage, checkpoint.entries), responses
        responses = {}
    return _take_over(storage, run), responses


def _take_over(storage: RunStorage, run: StoredRun) -> Journal:
    if run.status in statuses.FINAL:
        return Journal.fork(run.workflow, storage, run.journal)
    if not run.free:
        raise RunLost(
            f"Run {run.lease.run_id} is {run.status} in the workers' hands. Use get_run(run_id) "
            "to answer, retry or fork it."
        )
    return resumed(storage, run)


def resumed(storage: CheckpointStorage | None, run: StoredRun) -> Journal:
    journal = Journal(run.workflow, storage, run.lease, run.journal)
    for answer in undelivered(journal.history, run.inbox):
        journal.add(answer)
    return journal
