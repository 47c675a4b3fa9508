from orchestration.models.audit import AuditEntry
from orchestration.models.operations import Operation, OperationReceipt
from orchestration.models.runs import ChoreTurn, FailedWrite, Heartbeat, JournalEntry, Run
from orchestration.models.stops import Stop

__all__ = [
    "AuditEntry",
    "ChoreTurn",
    "FailedWrite",
    "Heartbeat",
    "JournalEntry",
    "Operation",
    "OperationReceipt",
    "Run",
    "Stop",
]
