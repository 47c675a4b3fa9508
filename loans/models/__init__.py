from loans.models.bookings import Booking, Claim, Custody
from loans.models.equipment import Category, Downtime, EquipmentModel, Kit, KitItem, Unit
from loans.models.loans import Loan, LoanRequest
from loans.models.people import Person, Role
from loans.models.rules import DeskRules, LinkedService

__all__ = [
    "Booking",
    "Category",
    "Claim",
    "Custody",
    "DeskRules",
    "Downtime",
    "EquipmentModel",
    "Kit",
    "KitItem",
    "LinkedService",
    "Loan",
    "LoanRequest",
    "Person",
    "Role",
    "Unit",
]
