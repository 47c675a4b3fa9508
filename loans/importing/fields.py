"""The fields that a file can fill, and the headings that name them, best first."""

import re
from dataclasses import dataclass
from functools import cache

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from loans.importing.cells import in_every_language, keyword, keywords
from loans.importing.report import Kind


@dataclass(frozen=True)
class Field:
    label: Promise
    headings: list[str]
    longest: int = 200


EQUIPMENT = {
    "tag": Field(
        _("Asset tag"),
        keywords(
            "asset tag, tag, asset tag number, asset tag id, tag number, tag no, tag id,"
            "asset number, asset no, asset id, asset code, inventory number, inventory no,"
            "inventory code, inventory id, inventory tag, barcode, sequential id, sam id,"
            "equipment id, item id, item code, inventarnummer, رقم الأصل, رمز الأصل, الرمز, الوسم"
        ),
        longest=90,
    ),
    "name": Field(
        _("Name"),
        keywords(
            "asset name, item name, name, title, equipment name, device name, accessory name,"
            "product name, item, equipment, device, product, asset, bezeichnung,"
            "الاسم, اسم الأصل, اسم الجهاز, الجهاز, الصنف"
        ),
    ),
    "category": Field(
        _("Category"),
        keywords(
            "category, category name, asset category, item category, asset type, item type,"
            "equipment type, device type, type, kategorie, الفئة, التصنيف, النوع"
        ),
    ),
    "manufacturer": Field(
        _("Manufacturer"),
        keywords(
            "manufacturer, manufacturer name, make, maker, brand, mfr, mfg, hersteller,"
            "الشركة المصنعة, المصنع, الماركة"
        ),
    ),
    "model": Field(_("Model"), keywords("model, model name, asset model, modell, الطراز, الموديل")),
    "location": Field(
        _("Location"),
        keywords(
            "default location, location, location name, storage location, room, site, standort,"
            "الموقع, المكان"
        ),
    ),
    "serial": Field(
        _("Serial number"),
        keywords("serial number, serial, serial no, sn, seriennummer, الرقم التسلسلي"),
    ),
    "description": Field(
        _("Description"),
        keywords("description, item description, asset description, beschreibung, الوصف"),
        longest=5000,
    ),
    "quantity": Field(
        _("Quantity"),
        keywords(
            "total quantity, total qty, quantity, qty, quantity in stock, qty in stock,"
            "number of units, count, anzahl, menge, الكمية, العدد"
        ),
    ),
    "kit": Field(_("Kit"), keywords("kit, kit name, الطقم")),
    "status": Field(_("Status"), keywords("status, status label, asset status, state, الحالة")),
    "condition": Field(_("Condition"), keywords("condition, zustand")),
    "bookable": Field(
        _("Bookable"),
        keywords("bookable, available to book, loanable, requestable, قابل للحجز"),
    ),
    "available": Field(
        _("Available"),
        keywords(
            "available, quantity available, qty available, available quantity, available qty,"
            "number available, units available, remaining, المتاح, المتوفر, الكمية المتاحة"
        ),
    ),
    "holder": Field(
        _("Holder"),
        keywords(
            "checked out to, checked out to full name, assigned to, custodian, custody, holder,"
            "borrower, borrowed by, loaned to, issued to, checked out, full name, المستعير, العهدة"
        ),
    ),
    "holder_first_name": Field(
        _("Holder's first name"), keywords("checked out to first name, first name")
    ),
    "holder_last_name": Field(
        _("Holder's last name"), keywords("checked out to last name, last name")
    ),
    "holder_username": Field(_("Holder's username"), keywords("checked out to username, username")),
    "holder_email": Field(_("Holder's email"), keywords("checked out to email, email"), 254),
    "holder_place": Field(
        _("Place it is checked out to"),
        keywords("checked out to location, checkout location, checkout to location"),
    ),
    "checkout_type": Field(_("Checkout type"), keywords("checkout type")),
    "due": Field(
        _("Due back"),
        keywords(
            "due back, due date, due, expected checkin, expected checkin date, expected return,"
            "expected return date, return date, return by, تاريخ الإرجاع"
        ),
    ),
    "returned": Field(
        _("Date returned"),
        keywords(
            "date returned, returned, returned on, returned date, returned at, actual return,"
            "actual return date, date checked in, checked in, checked in on"
        ),
    ),
}

PEOPLE = {
    "username": Field(
        _("Username"),
        keywords(
            "username, login, login name, user id, sam account name, user principal name, user,"
            "benutzername, اسم المستخدم"
        ),
        longest=150,
    ),
    "name": Field(
        _("Name"),
        keywords("name, full name, display name, employee name, staff name, الاسم, الاسم الكامل"),
    ),
    "first_name": Field(
        _("First name"), keywords("first name, given name, forename, vorname, الاسم الأول"), 99
    ),
    "last_name": Field(
        _("Last name"), keywords("last name, surname, family name, nachname, اسم العائلة"), 100
    ),
    "email": Field(
        _("Email"),
        keywords("email, email address, work email, mail, البريد الإلكتروني, البريد"),
        longest=254,
    ),
    "role": Field(_("Role"), keywords("role, user role, rolle, الدور")),
    "supervisor": Field(
        _("Supervisor"),
        keywords(
            "supervisor, supervisor username, manager username, supervisor email, manager email,"
            "manager, line manager, reports to, approver, supervisor name, manager name,"
            "المشرف, المدير"
        ),
        longest=254,
    ),
    "active": Field(
        _("Active"),
        keywords("active, activated, is active, enabled, account enabled, status, نشط, الحالة"),
    ),
}

FIELDS: dict[Kind, dict[str, Field]] = {"equipment": EQUIPMENT, "people": PEOPLE}


def recognise(headings: list[str], kind: Kind) -> dict[str, int]:
    """Each field's column, where a heading names it."""
    columns: dict[str, int] = {}
    for index, heading in reversed(list(enumerate(headings))):
        # Shelf writes a custom field as "cf:Serial number,type:text".
        bare = re.sub(r"^cf ?:|, ?type ?:.*|[(（].*[)）]", "", heading[:200], flags=re.IGNORECASE)
        columns[keyword(bare.replace("#", " number"))] = index
    if "minquantity" in columns or "consumptiontype" in columns:
        # In Shelf's files "type" says how an asset is counted, and is no category.
        columns.pop("type", None)
    return {
        name: columns[heading]
        for name, known in _headings(kind).items()
        for heading in reversed(known)
        if heading in columns
    }


@cache
def _headings(kind: Kind) -> dict[str, list[str]]:
    """With each field's own label, which is what Lendwright's exports write."""
    return {
        name: field.headings + in_every_language(field.label)
        for name, field in FIELDS[kind].items()
    }
