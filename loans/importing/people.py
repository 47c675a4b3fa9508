"""An import of people. It sends no mail, sets no password and reactivates nobody."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from approvals.actions import reroute
from loans.actions.people import wind_up
from loans.directory import REVIEWING_ROLES
from loans.importing.cells import folded, in_every_language, keyword, keywords, unpadded, yes_or_no
from loans.importing.fields import PEOPLE
from loans.importing.narrowing import may_be_among
from loans.importing.report import BadFile, BadRow, Options, Report
from loans.importing.tables import Row
from loans.models import Person, Role
from orchestration.prepared import AnyOf

BATCH = 1000
ACCOUNT_FIELDS = ["username", "email", "supervisor"]
# As mail programs and hyperlinked cells give an address.
PASTED_ADDRESS = re.compile(r"[^<>]*<([^<>]+)>;?|mailto:(.+)", re.IGNORECASE)
NAME_AND_ACCOUNT = re.compile(r"([^<>()]*)[<(]([^<>()]+)[>)];?|()mailto:(.+)", re.IGNORECASE)
# Only a word that can mean nothing else makes an administrator.
ROLE_WORDS = {
    Role.STAFF: "staff member, employee, user, end user, student, borrower, requester, member,"
    "teacher, lecturer, faculty, موظفة, الموظف, مستخدم, طالب, طالبة",
    Role.SUPERVISOR: "approver, reviewer, manager, line manager, team lead, team leader,"
    "مشرف, مشرفة, مدير, مديرة, المدير, مدير مباشر, المدير المباشر, مراجع",
    Role.DESK: "desk staff, help desk, front desk, service desk, loan desk, equipment desk,"
    "مكتب, مكتب الإعارة, موظف المكتب, مكتب المساعدة",
    Role.ADMIN: "admin, system admin, system administrator, مدير النظام",
}


@dataclass(slots=True)
class Change:
    row: int
    person: Person
    # None where the file has no such column.
    supervisor_named: str | None
    fields: set[str] = field(default_factory=set)
    supervisor: Person | None = None
    leaves: bool = False


class PeoplePlan:
    def __init__(self, rows: list[Row], options: Options, report: Report, *, lock: bool) -> None:
        if not {column.field for column in report.columns} & {"username", "email"}:
            raise BadFile(
                _("No column holds a username or an email. Map one, or call it Username or Email.")
            )
        self.report = report
        for row in rows:
            if pasted := PASTED_ADDRESS.fullmatch(row.values.get("email", "")):
                row.values["email"] = pasted[1] or pasted[2]
        if lock:
            list(Person.objects.order_by("id").select_for_update(no_key=True).values_list("id"))
        self.people = {person.username.casefold(): person for person in _concerned(rows)}
        self.by_email = _index(self.people, "email")
        self.administrators = {person.pk for person in self.people.values() if person.is_admin}
        self.first_row: dict[str, int] = {}
        self.listed = {row.values.get("username", "").casefold() for row in rows}
        self.rows_with = Counter(folded(row.values.get("email", "")) for row in rows)
        # Those whom the file gives another username than the stored one.
        self.aliases: dict[str, list[Person]] = {}
        changes = []
        for row in rows:
            try:
                changes.append(self._read(row))
            except BadRow as problem:
                report.add_problem(row.number, str(problem))
        self.accounts = [
            _index(self.people, "username"),
            self.aliases,
            _index(self.people, "email"),
        ]
        self.by_name: dict[str, list[Person]] = defaultdict(list)
        for person in [*self.people.values(), *self._further_namesakes(changes)]:
            self.by_name[_first_name_first(person.name)].append(person)
        for change in changes:
            self._choose_supervisor(change)
        self.changes = [c for c in changes if c.fields or c.leaves or not c.person.pk]
        report.updated = sum(1 for change in self.changes if change.person.pk)
        report.created = len(self.changes) - report.updated
        report.unchanged = len(changes) - len(self.changes)

    def save(self, actor: Person | None) -> Iterator[int]:
        """Yields how many people have been written so far."""
        stored = [change for change in self.changes if change.person.pk]
        new = [change.person for change in self.changes if not change.person.pk]
        for start in range(0, len(new), BATCH):
            yield start + len(Person.objects.bulk_create(new[start : start + BATCH]))
        for change in self.changes:
            if "supervisor" in change.fields:
                change.person.supervisor = change.supervisor
        Person.objects.bulk_create(
            [change.person for change in self.changes if change.fields],
            BATCH,
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["username", "name", "email", "role", "supervisor"],
        )
        if left := [change.person.pk for change in stored if change.leaves]:
            Person.objects.filter(pk__in=left).update(is_active=False)
            wind_up(actor, left)
        if moved := [c.person.pk for c in stored if c.fields & {"role", "supervisor"}]:
            reroute(moved)
        yield len(self.changes)

    def _read(self, row: Row) -> Change:
        values = row.values
        said = _details(values)
        active = (
            yes_or_no(values["active"], PEOPLE["active"].label) if values.get("active") else None
        )
        person = self._person(values, row.number)
        change = Change(row.number, person, values.get("supervisor"))
        if not person.pk:
            for name, value in said.items():
                setattr(person, name, value)
            person.is_active = active is not False
            return change
        if folded(values.get("username", "")) in self.aliases:
            self._take_username(change, Person.normalize_username(values["username"]))
        if "role" in said and said["role"] != Role.ADMIN and self._is_last_administrator(change):
            del said["role"]
        for name, value in said.items():
            if self._may_set(change, name, value):
                setattr(person, name, value)
                change.fields.add(name)
        if active and not person.is_active:
            self._note(change, _("%(person)s was deactivated, and stays inactive."))
        elif active is False and self._may_set(change, "is_active", False):
            change.leaves = not self._is_last_administrator(change)
        if change.leaves or not person.is_admin:
            self.administrators.discard(person.pk)
        return change

    def _person(self, values: dict[str, str], row: int) -> Person:
        username, email = values.get("username", ""), values.get("email", "")
        if not username:
            owners = self.by_email.get(folded(email), [])
            if len(owners) > 1:
                raise BadRow(_("Several people have this email. Give the username."))
            username = owners[0].username if owners else email
        if not username or len(username) > 150:
            raise BadRow(_("The row needs a username."))
        username = Person.normalize_username(username)
        key = username.casefold()
        if self.first_row.setdefault(key, row) != row:
            raise BadRow(
                _("The username %(username)s is already on row %(row)d.")
                % {"username": username, "row": self.first_row[key]}
            )
        if key not in self.people:
            if earlier := self._stored_otherwise(username, values):
                self.listed.add(earlier.username.casefold())
                self.first_row[earlier.username.casefold()] = row
                self.aliases[folded(username)] = [earlier]
                return earlier
            self.people[key] = Person(username=username, password=UNUSABLE_PASSWORD_PREFIX)
        return self.people[key]

    def _stored_otherwise(self, username: str, values: dict[str, str]) -> Person | None:
        """The owner of the row's email, if stored under that email or with other leading zeros."""
        email = folded(values.get("email", ""))
        for owner in self.by_email.get(email, []):
            stored = owner.username.casefold()
            if (
                (folded(stored) == email or unpadded(stored) == unpadded(username))
                and not (stored in self.listed or stored in self.first_row)
                and (self.rows_with[email] == 1 or folded(owner.name) == folded(_name(values)))
            ):
                return owner
        return None

    def _take_username(self, change: Change, username: str) -> None:
        person = change.person
        if person.last_login or person.has_usable_password() or person.username.isdecimal():
            self._note(
                change,
                _("“%(named)s” has the email of %(person)s, who keeps that username."),
                named=username,
            )
        else:
            person.username = username
            change.fields.add("username")

    def _further_namesakes(self, changes: list[Change]) -> list[Person]:
        """Those whom the file may mean by a supervisor's name, and mentions in no other way."""
        said = {change.supervisor_named for change in changes}
        names = {named for named in said if named and not self._with_account(named)}
        if not names:
            return []
        names |= {both[1] for both in map(NAME_AND_ACCOUNT.fullmatch, names) if both and both[1]}
        wanted, known = set(map(_first_name_first, names)), {p.pk for p in self.people.values()}
        everyone = Person.objects.values_list("pk", "name")
        ids = {pk for pk, name in everyone if _first_name_first(name) in wanted}
        return list(Person.objects.filter(AnyOf("pk", list(ids - known))))

    def _called(self, named: str) -> list[Person]:
        """By username, email or name, or by both, as in "Noor Haddad <noor@example.org>"."""
        found = self._with_account(named) or self.by_name.get(_first_name_first(named), [])
        if found or not (both := NAME_AND_ACCOUNT.fullmatch(named)):
            return found
        # A namesake with another address is someone else.
        namesakes = self.by_name.get(_first_name_first(both[1]), []) if both[1] else []
        return self._with_account(both[2] or both[4]) or [p for p in namesakes if not p.email]

    def _with_account(self, account: str) -> list[Person]:
        return next(filter(None, (index.get(folded(account)) for index in self.accounts)), [])

    def _choose_supervisor(self, change: Change) -> None:
        named = change.supervisor_named
        if named is None:
            return
        found = self._called(named) if named else []
        if named and len(found) != 1:
            self._note(
                change,
                _("Several people are called “%(named)s”. Name the supervisor by username.")
                if found
                else _("Nobody is called “%(named)s”, so no supervisor is set for %(person)s."),
                named=named,
            )
            return
        supervisor = found[0] if named else None
        if supervisor is change.person:
            self._note(
                change,
                _("%(person)s cannot be their own supervisor. Their requests go to someone else."),
            )
            supervisor = None
        wanted = (supervisor.pk or 0) if supervisor else None
        if self._may_set(change, "supervisor", wanted):
            change.supervisor = supervisor
            change.fields.add("supervisor")
            if supervisor and not (supervisor.is_active and supervisor.role in REVIEWING_ROLES):
                self._note(
                    change,
                    _(
                        "%(named)s is inactive or has the role staff, and cannot review, "
                        "so the requests of %(person)s go to someone else."
                    ),
                    named=supervisor.username,
                )

    def _may_set(self, change: Change, name: str, value: Any) -> bool:
        if change.person.serializable_value(name) == value:
            return False
        if name in change.person.edited_fields:
            self._note(
                change,
                _("“%(field)s” of %(person)s was changed in Lendwright, and is left as it is."),
                field=PEOPLE[name.removeprefix("is_")].label,
            )
        return name not in change.person.edited_fields

    def _is_last_administrator(self, change: Change) -> bool:
        if is_last := self.administrators == {change.person.pk}:
            self._note(change, _("%(person)s is the only administrator, and stays one."))
        return is_last

    def _note(self, change: Change, sentence: str, **data: Any) -> None:
        self.report.add_note(change.row, sentence % {"person": change.person.username, **data})


def _concerned(rows: list[Row]) -> QuerySet[Person]:
    """The administrators, and at least everyone whose username or email the file holds."""
    cells = {row.values.get(name, "") for row in rows for name in ACCOUNT_FIELDS}
    cells |= {both[2] or both[4] for both in map(NAME_AND_ACCOUNT.fullmatch, cells) if both}
    mentioned = may_be_among("username", cells) | may_be_among("email", cells)
    return Person.objects.filter(Q(role=Role.ADMIN) | mentioned).order_by("id")


def _details(values: dict[str, str]) -> dict[str, str]:
    """What the row says of the person. An empty cell says nothing."""
    said = {"name": _name(values), "email": values.get("email", "")}
    if said["email"]:
        try:
            validate_email(said["email"])
        except ValidationError:
            raise BadRow(_("“%(email)s” is not an email address.") % said) from None
    if role := values.get("role"):
        if keyword(role) not in _roles():
            raise BadRow(
                _("“%(role)s” is not a role. Use staff, supervisor, desk or admin.")
                % {"role": role}
            )
        said["role"] = _roles()[keyword(role)]
    return {name: value for name, value in said.items() if value}


def _name(values: dict[str, str]) -> str:
    """Beside only one of the two parts, "Name" is the other, unless it holds both already."""
    name, first, last = (values.get(part, "") for part in ("name", "first_name", "last_name"))
    if not name:
        return f"{first} {last}".strip()
    words = folded(name).replace(",", " ")
    if bool(first) == bool(last) or (" " in words and f" {folded(first + last)} " in f" {words} "):
        return name
    return f"{first} {name} {last}".strip()[: PEOPLE["name"].longest]


def _first_name_first(name: str) -> str:
    last, _comma, first = name.strip("\"' ").replace("،", ",").partition(",")
    return folded(f"{first.strip()} {last.strip()}".strip())


@cache
def _roles() -> dict[str, Role]:
    return {
        word: role
        for role, words in ROLE_WORDS.items()
        for word in keywords(words) + in_every_language(role.label)
    }


def _index(people: dict[str, Person], attribute: str) -> dict[str, list[Person]]:
    index = defaultdict(list)
    for person in people.values():
        if value := getattr(person, attribute):
            index[folded(value)].append(person)
    return dict(index)
