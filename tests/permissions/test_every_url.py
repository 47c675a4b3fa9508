"""Every URL of the product, as every role and as an outsider, against the table."""

import json
import re
from collections import defaultdict
from http.cookies import SimpleCookie
from urllib.parse import urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.urls import URLResolver, get_resolver, resolve

from lendwright.accounts.tokens import issue
from loans.models import Person
from tests.permissions import table, world
from tests.support.cast import person
from tests.support.clients import browsing

WRITE = re.compile(r"\s*(INSERT|UPDATE|DELETE)\b")
UNCONCERNED = {"anonymous", "deactivated", "outsider", "other_supervisor"}


class Visitor:
    """Has a session for pages and a token for the API. Each of its calls is rolled back."""

    def __init__(self, who):
        self.client, self.token = browsing(who), issue(who)
        self.cookies = self.client.cookies
        self.client.raise_request_exception = False

    def send(self, method, path, body):
        """The response, its content and the writes that it made."""
        writes = []

        def watch(execute, sql, *rest):
            if WRITE.match(str(sql)) and "lendwright_apitoken" not in sql:
                writes.append(sql)
            return execute(sql, *rest)

        is_api = path.startswith("/api/")
        self.client.cookies = SimpleCookie({} if is_api else self.cookies)
        headers = {"Authorization": f"Bearer {self.token}"} if is_api and self.token else {}
        with transaction.atomic(), connection.execute_wrapper(watch):
            if "file" in body:
                upload = SimpleUploadedFile("upload.csv", body["file"].encode())
                response = self.client.post(path, body | {"file": upload}, headers=headers)
            elif method == "POST" and not is_api:
                response = self.client.post(path, body)
            else:
                data = "" if method == "GET" else json.dumps(body)
                response = self.client.generic(
                    method, path, data, "application/json", headers=headers
                )
            content = response.getvalue()
            transaction.set_rollback(True)
        return response, content, writes


def visitors(cast):
    gone, nobody = person("deactivated", "admin"), person("anonymous")
    people = {**vars(cast), "deactivated": gone, "anonymous": nobody}
    found = {role: Visitor(people[role]) for role in table.ANYONE}
    Person.objects.filter(pk=gone.pk).update(is_active=False)
    found["anonymous"].cookies, found["anonymous"].token = {}, ""
    return found


def is_refusal(response):
    sent_to = urlsplit(response.get("Location", ""))
    to_sign_in = sent_to.path.endswith("/login/") and "next=" in sent_to.query
    return to_sign_in or response.status_code in (401, 403, 404)


def faults(call, role, visitor):
    response, content, writes = visitor.send(call.method, call.path, call.body)
    status = response.status_code
    if role in UNCONCERNED and world.PRIVATE.encode() in content:
        yield "shows someone else's loan"
    if role not in call.audience:
        if not is_refusal(response):
            yield f"was not refused: {status}"
        if writes:
            yield f"wrote: {writes[0][:80]}"
    elif is_refusal(response) or status == 405 or status >= (400 if call.method == "GET" else 500):
        yield f"answered {status}"


def routes(patterns, prefix=""):
    for each in patterns:
        route = URLResolver._join_route(prefix, str(each.pattern))
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def route_of(call):
    return resolve(urlsplit(call.path).path).route


@pytest.mark.timeout(600)
def test_each_url_lets_in_those_in_the_table_and_nobody_else(cast, shelf):
    names = world.build(cast, shelf)
    everyone = visitors(cast)
    calls = [*world.calls(names), *world.admin_calls(names)]

    unlisted = set(routes(get_resolver().url_patterns)) - set(map(route_of, calls))
    wrong = [f"{route} has no line in the table" for route in sorted(unlisted - table.SHADOWED)]
    wrong += [
        f"{call.method} {call.path} as {role} {fault}"
        for call in calls
        for role, visitor in everyone.items()
        for fault in faults(call, role, visitor)
    ]
    wrong += unlisted_methods(calls, everyone["admin"])

    assert not wrong, "\n".join(wrong)


def unlisted_methods(calls, administrator):
    """Of our own views: Django's admin and the sign-in pages take any method."""
    listed = defaultdict(set)
    for call in calls:
        if not call.path.startswith(("/admin/", "/accounts/", "/media/")):
            listed[call.path].add(call.method)
    for path, methods in listed.items():
        others = {"PUT", "PATCH", "DELETE"} if path.startswith("/api/") else set()
        for method in sorted({"GET", "POST", *others} - methods):
            if administrator.send(method, path, {})[0].status_code != 405:
                yield f"{method} {path} has no line in the table"
