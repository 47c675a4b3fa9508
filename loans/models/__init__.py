from loans.importing.models import ImportJob
from loans.models.bookings import Booking, Claim, Custody
from loans.models.equipment import Category, Downtime, EquipmentModel, Kit, KitItem, Unit
from loans.models.feeds import CalendarFeed
from loans.models.loans import Loan, LoanRequest
from loans.models.people import Person, Role
from loans.models.rules import DeskRules, LinkedService
from loans.reading.models import Alias
from loans.recovery.models import Gap, Stray, StrayUnit

__all__ = [
    "Alias",
    "Booking",
    "CalendarFeed",
    "Category",
    "Claim",
    "Custody",
    "DeskRules",
    "Downtime",
    "EquipmentModel",
    "Gap",
    "ImportJob",
    "Kit",
    "KitItem",
    "LinkedService",
    "Loan",
    "LoanRequest",
    "Person",
    "Role",
    "Stray",
    "StrayUnit",
    "Unit",
]
