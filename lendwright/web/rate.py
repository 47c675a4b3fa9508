"""Each caller's requests per minute, counted across every web process."""

import threading
import time
from collections import Counter
from ipaddress import IPv6Address, IPv6Network, ip_address

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.db import connection
from django.http import HttpRequest
from rest_framework.permissions import SAFE_METHODS

from lendwright.accounts.bearer import token_of

DRAW = """
    INSERT INTO lendwright_allowance AS allowance (caller, minute, drawn) VALUES (%s, %s, %s)
    ON CONFLICT (caller) DO UPDATE SET
        minute = greatest(allowance.minute, excluded.minute),
        drawn = excluded.drawn
            + CASE WHEN allowance.minute >= excluded.minute THEN allowance.drawn ELSE 0 END
    RETURNING drawn
"""


class Purse:
    """Requests that this process has drawn from the shared allowance, a batch at a time."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.minute = 0
        self.left: Counter[str] = Counter()
        self.exhausted: set[str] = set()

    def spend(self, caller: str, minute: int, limit: int) -> bool:
        with self.lock:
            if minute != self.minute:
                self.minute, self.left, self.exhausted = minute, Counter(), set()
            left, exhausted = self.left, self.exhausted
            if left[caller]:
                left[caller] -= 1
                return True
        if caller in exhausted:
            return False
        batch = max(1, limit // 200)
        with connection.cursor() as cursor:
            cursor.execute(DRAW, [caller, minute, batch])
            granted = min(batch, limit - (cursor.fetchone()[0] - batch))
        with self.lock:
            if granted <= 0:
                exhausted.add(caller)
                return False
            left[caller] += granted - 1
            return True


_purse = Purse()


def seconds_to_wait(request: HttpRequest) -> int:
    """Count one request. Zero means that it is within the limit."""
    kind, who = _caller(request)
    minute, second = divmod(int(time.time()), 60)
    limit = settings.REQUESTS_PER_MINUTE.get(kind)
    return 0 if limit is None or _purse.spend(f"{kind} {who}", minute, limit) else 60 - second


def _caller(request: HttpRequest) -> tuple[str, object]:
    """Reads count apart, so that a program which polls too hard can still file and cancel."""
    token = token_of(request)
    if person_id := token.person_id if token else request.user.pk:
        return "reads" if request.method in SAFE_METHODS else "writes", person_id
    return "anonymous", _address(request)


def _address(request: HttpRequest) -> object:
    """As sign-in attempts are counted: behind the proxies, and with an IPv6 network as one."""
    try:
        address = ip_address(get_adapter().get_client_ip(request))
    except (ImproperlyConfigured, PermissionDenied):
        return "unknown"
    if isinstance(address, IPv6Address):
        return address.ipv4_mapped or IPv6Network((int(address), 64), strict=False)
    return address
