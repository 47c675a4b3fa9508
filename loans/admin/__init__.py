from loans.admin import catalogue, records

__all__ = ["catalogue", "records"]
