"""The addresses that QR codes hold, and the codes themselves."""

from urllib.parse import urlencode

from django.conf import settings
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe


def public_address(name: str, **query: str) -> str:
    return f"{settings.PUBLIC_URL.rstrip('/')}{reverse(name)}?{urlencode(query)}"


def label_address(tag: str) -> str:
    """It holds the tag and no id, so that a label outlives a move to another database."""
    return public_address("desk:scan", tag=tag)


def qr_code(address: str) -> SafeString:
    import segno

    # Every mask scans; trying all eight for the prettiest takes five times as long.
    code = segno.make_qr(address, error="M", mask=2)
    return mark_safe(code.svg_inline(omitsize=True, border=2, light="#fff", svgclass=None))
