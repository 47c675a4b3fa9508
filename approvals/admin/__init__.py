from approvals.admin import queues, records

__all__ = ["queues", "records"]
