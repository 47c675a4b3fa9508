from orchestration.models.audit import AuditEntry
from orchestration.models.operations import Operation, OperationReceipt
from orchestration.models.stops import Stop

__all__ = ["AuditEntry", "Operation", "OperationReceipt", "Stop"]
