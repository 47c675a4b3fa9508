"""Every GET that the desk answers: from the URL table, the pages' own links, and searches."""

import html
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from itertools import product
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Count, Model
from django.http import HttpResponseBase
from django.test import Client
from django.urls import NoReverseMatch, Resolver404, URLPattern, get_resolver, resolve, reverse
from django.utils import timezone

from approvals.console.queues import BUILT_IN
from benchmarks.desk.data import sheets
from lendwright.accounts import invitations, tokens
from loans import feed
from loans.desk.queries.reports import REPORTS
from loans.desk.queries.today import QUEUES
from loans.importing import jobs
from loans.models import Category, Downtime, EquipmentModel, Kit, Loan, Person, Unit
from orchestration.models import Operation, Run

ROLES = ["staff", "supervisor", "desk", "admin"]
NOBODY = "anonymous"
LINK = re.compile(r'(href|hx-get)="([^"]*\?[^"]+)"|"(next)":"([^"]+)"')
SIGN_IN = re.compile(r"/accounts/|/admin/login/")
# The values of these choose a different query. Any other parameter is timed with one value.
CHOICES = {"tab", "queue", "group", "state", "status", "standing", "topic", "days"}


@dataclass(frozen=True)
class Read:
    name: str
    path: str
    role: str
    htmx: bool = False

    @property
    def is_export(self) -> bool:
        return bool(re.search(r"\.csv|/export/", self.path))

    def headers(self) -> dict[str, str]:
        signed = credentials(self.role, self.path.startswith("/api/"))
        return signed | ({"HX-Request": "true"} if self.htmx else {})

    def outcome(self) -> tuple[int, str]:
        """The status and where it leads, without waiting for an export's rows."""
        response = _client().get(self.path, headers=self.headers())
        response.close()
        return response.status_code, response.get("Location", "")

    def in_process(self) -> tuple[HttpResponseBase, bytes]:
        response = _client().get(self.path, headers=self.headers())
        return response, response.getvalue()


@cache
def _client() -> Client:
    client = Client(headers={"Host": "127.0.0.1"}, raise_request_exception=False)
    # Each call brings its own cookie.
    client.cookies.update = lambda *_: None
    return client


@cache
def credentials(username: str, api: bool) -> dict[str, str]:
    if username == NOBODY:
        return {}
    person = Person.objects.get(username=username)
    if api:
        return {"Authorization": f"Bearer {tokens.issue(person)}"}
    browser = Client()
    browser.force_login(person)
    return {"Cookie": f"sessionid={browser.cookies['sessionid'].value}"}


def everyones_credentials() -> dict[str, dict[str, str]]:
    """A token and a session for each role, and a token for each of the supervisor's team."""
    team = Person.objects.filter(supervisor__username="supervisor", role="staff")
    tokens = {
        f"{name} token": credentials(name, True) for name in [*ROLES, *(p.username for p in team)]
    }
    return tokens | {f"{name} session": credentials(name, False) for name in ROLES}


def discover(only: str = "") -> list[Read]:
    """The reads, each as the role for which it is slowest."""
    found: dict[str, Read] = {}
    for name, parameters in _named_urls(get_resolver().url_patterns):
        # Nobody may delete in the admin.
        if not re.search(only, name) or re.fullmatch(r"admin:\w+_delete", name):
            continue
        for label, path in _addresses(name, parameters):
            read, body = _slowest_role(label, path)
            if read:
                found[read.name] = read
                for linked in _links(read, body, only):
                    if linked.name not in found and linked.outcome()[0] < 300:
                        found[linked.name] = linked
    return list(found.values())


def _slowest_role(name: str, path: str) -> tuple[Read | None, bytes]:
    """A redirect counts if no role is shown a page, unless it is only a demand to sign in."""
    tried = []
    for role in [*ROLES, NOBODY]:
        read = Read(name, path, role)
        status, location = read.outcome()
        assert status < 500, f"{path} answered {status} to {role}"
        if status == 405:
            break
        if status in (200, 204) and read.is_export:
            return read, b""
        if status in (200, 204) or (status == 302 and not SIGN_IN.match(location)):
            began = time.perf_counter()
            body = read.in_process()[1]
            tried.append((status != 302, time.perf_counter() - began, role, body))
    if not tried:
        return None, b""
    *_, role, body = max(tried)
    return Read(name, path, role), body


def _links(read: Read, body: bytes, only: str) -> Iterator[Read]:
    for attribute, link, _, following in LINK.findall(body.decode(errors="replace")):
        address = urlsplit(urljoin(read.path, html.unescape(link or following)))
        try:
            name = resolve(address.path).view_name
        except Resolver404:
            continue
        if re.search(only, name) and not name.startswith("admin:"):
            label = _label(name, dict(parse_qsl(address.query)))
            yield Read(label, f"{address.path}?{address.query}", read.role, attribute == "hx-get")


def _label(name: str, query: dict[str, object]) -> str:
    shown = [f"{key}={query[key]}" if key in {*CHOICES, "q"} else key for key in sorted(query)]
    return f"{name}?{'&'.join(shown)}" if shown else name


def _named_urls(patterns: list, prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for entry in patterns:
        if not isinstance(entry, URLPattern):
            inner = f"{prefix}{entry.namespace}:" if entry.namespace else prefix
            yield from _named_urls(entry.url_patterns, inner)
        elif entry.name:
            yield prefix + entry.name, list(entry.pattern.regex.groupindex)


def _addresses(name: str, parameters: list[str]) -> Iterator[tuple[str, str]]:
    for chosen in product(*(_samples(name, parameter).items() for parameter in parameters)):
        try:
            path = reverse(name, kwargs=dict(zip(parameters, (v for _, v in chosen), strict=True)))
        except NoReverseMatch:
            continue
        label = " ".join(filter(None, [name, *(note for note, _ in chosen)]))
        for query in [{}, *_queries().get(name, [])]:
            yield _label(label, query), f"{path}?{urlencode(query)}".rstrip("?")


def _samples(name: str, parameter: str) -> dict[str, object]:
    """Values for one blank of a URL, each with a word that tells it from the others."""
    space, _, view = name.rpartition(":")
    if parameter == "reference":
        return {state: loan.reference for state, loan in _loans().items()}
    if parameter in ("name", "queue", "report"):
        console = [queue.name for queue in BUILT_IN]
        names = console if "console" in space else QUEUES if view == "queue" else REPORTS
        return {slug: slug for slug in names}
    if parameter == "app_label":
        return {"": "loans"}
    if parameter == "username":
        return {"": "staff"}
    if parameter == "secret":
        staff, newcomer = (Person.objects.get(username=user) for user in ("staff", "person5"))
        if view == "feed":
            return {"": resolve(urlsplit(feed.issue(staff)).path).kwargs["secret"]}
        return {"": invitations.new_links([newcomer])[0].split("/")[-2]}
    if parameter == "object_id" and view != "view_on_site":
        app, _, model = view.rpartition("_")[0].partition("_")
        row = apps.get_model(app, model).objects.order_by("pk").last()
    else:
        subject = f"{parameter} {view} {space}"
        row = next((row for words, row in _rows().items() if re.search(words, subject)), None)
    return {"": row.pk} if row else {}


@cache
def _loans() -> dict[str, Loan]:
    states = ["ready_for_review", "needs_information", "confirmed", "on_loan", "returned"]
    loans = {
        state: Loan.objects.filter(state=state, borrower__username="staff").last()
        or Loan.objects.filter(state=state).last()
        for state in [*states, "reconciling"]
    }
    return {state: loan for state, loan in loans.items() if loan}


@cache
def _rows() -> dict[str, Model | None]:
    """The busiest row of each kind, by words of the URL that asks for it."""
    unit = Unit.objects.annotate(uses=Count("custodies")).latest("uses")
    admin = Person.objects.get(username="admin")
    sheet = SimpleUploadedFile("equipment.csv", sheets.equipment(400).encode())
    return {
        "job_id|^id \\w*import": jobs.upload(admin, "equipment", sheet),
        "person|people": Person.objects.get(username="staff"),
        "downtime": Downtime.objects.first(),
        "proposal_id|approvals": _loans()["ready_for_review"].request.proposal,
        "run": Run.objects.filter(reference=_loans()["ready_for_review"].reference).first(),
        "console": Operation.objects.filter(state="needs_review").first(),
        "model|photo|pool|add_units": EquipmentModel.objects.annotate(stock=Count("units")).latest(
            "stock"
        ),
        "unit|restore": unit,
        "kit": Kit.objects.first(),
        "categor": Category.objects.first(),
    }


@cache
def _queries() -> dict[str, list[dict[str, object]]]:
    """What people type and choose, which no link leads to."""
    model, unit = _rows()["model|photo|pool|add_units"], _rows()["unit|restore"]
    start = timezone.now().replace(microsecond=0) + timedelta(days=3)
    end = start + timedelta(days=2)
    period = {"starts_at": start.isoformat(), "ends_at": end.isoformat()}
    days = {"starts_at": start.date(), "ends_at": end.date()}
    year = {"first_day": start.date() - timedelta(days=365), "last_day": start.date()}
    stock = [{"q": "canon camera"}, {"q": "AT-000123"}, {"q": "xylophone"}]
    words = [{"q": "haddad"}, {"q": "xylophone"}]
    return {
        "loans:catalogue": [*stock, days, {"q": "camera", **days}],
        "loans:model": [days],
        "loans:list": [{"q": "camera"}, {"q": "xylophone"}],
        "loans:request": [{"model": model.pk, **days}],
        "loans-api:loans": [{"state": "confirmed"}, {"state": "rejected"}, {"borrower": "desk"}],
        "loans-api:units": [*stock, {"model": model.name}],
        "loans-api:models": [*stock, period],
        "loans-api:availability": [{"model": model.name, "quantity": 40, **period}],
        "loans-api:free_days": [{"model": model.name, "month": start.date()}],
        "desk:scan": [{"tag": unit.tag}, {"tag": "haddad", "q": "name"}],
        "desk:equipment": stock,
        "desk:units": [*stock, {"standing": "out"}],
        "desk:timeline": stock,
        "desk:report": [year],
        "desk:export": [year],
        "desk-api:scan": [{"code": unit.tag}],
        "desk-api:units": [*stock, {"standing": "out"}],
        "desk-api:use": [year],
        "approvals:inbox": [*words, *({"queue": "decided", **word} for word in words)],
        "approvals-api:inbox": [*words, {"queue": "decided"}],
        "approvals-api:clashes": [{"id": _rows()["proposal_id|approvals"].pk}],
        "console:log": words,
        "console:runs": [{"status": "done"}, *words],
        "console:operations": [{"state": "done"}, *words],
        "console-api:log": words,
        "console-api:operations": [{"state": "needs_review"}],
        "site:people": words,
        "admin:autocomplete": [
            {"app_label": "loans", "model_name": "unit", "field_name": "model", "term": "canon"}
        ],
    }
