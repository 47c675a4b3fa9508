"""What the engine itself raises. Each message names the cause and the remedy."""


class WorkflowError(Exception):
    """Base of the engine's errors."""


class NotJson(WorkflowError, TypeError, ValueError):
    """A value that has to be stored has no JSON form."""


class PayloadTooLarge(WorkflowError, ValueError):
    """A value is larger than `max_payload_bytes`."""


class BadAnswer(WorkflowError, ValueError):
    """An answer has the wrong type, fits no open question, or contradicts an earlier one."""


class UnknownCheckpoint(WorkflowError, ValueError, LookupError):
    """The store has no such checkpoint."""


class UnknownRun(WorkflowError, ValueError, LookupError):
    """The database has no such run."""


class CheckpointError(WorkflowError):
    """The store did not take a write."""


class RunLost(WorkflowError, RuntimeError):
    """The run was cancelled or taken over, so this process may write nothing more for it."""


class StepTimeout(WorkflowError, TimeoutError):
    """A step ran past its timeout."""


class QuestionExpired(WorkflowError, TimeoutError):
    """Nobody answered by the deadline."""


class RunHeld(WorkflowError):
    """The run cannot safely go on until a person looks at it. Its journal is intact."""

    reason = "run.held"


class Undecodable(RunHeld, ValueError):
    reason = "run.undecodable"


class BudgetExceeded(RunHeld):
    reason = "run.over_budget"


class UnstableQuestion(RunHeld, RuntimeError, ValueError):
    reason = "run.unstable_question"


class Stranded(RunHeld, ValueError):
    """The code that the run needs is gone."""

    reason = "run.stranded"


class RunFailed(WorkflowError):
    """A run on a worker ended with an exception, which is the cause of this one."""


class RunCancelled(WorkflowError):
    """The run was cancelled, so it has no result."""
