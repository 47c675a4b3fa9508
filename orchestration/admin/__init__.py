from orchestration.admin import operations, runs

__all__ = ["operations", "runs"]
