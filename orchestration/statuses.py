"""Where a run stands. Plain strings, so that the replay core needs no Django."""

from typing import Final

READY: Final = "ready"
RUNNING: Final = "running"
WAITING: Final = "waiting"
SUSPENDED: Final = "suspended"
HELD: Final = "held"
FAILED: Final = "failed"
DONE: Final = "done"
CANCELLED: Final = "cancelled"

# A failed run has ended, and gives up its turn, but can be retried.
ENDED: Final = (DONE, FAILED, CANCELLED)
FINAL: Final = (DONE, CANCELLED)
