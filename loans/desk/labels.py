"""The addresses that QR codes hold, and the codes themselves."""

from base64 import b64encode
from urllib.parse import urlencode

from django.conf import settings
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString


def public_address(name: str, **query: str) -> str:
    return f"{settings.PUBLIC_URL.rstrip('/')}{reverse(name)}?{urlencode(query)}"


def label_address(tag: str) -> str:
    """It holds the tag and no id, so that a label outlives a move to another database."""
    return public_address("desk:scan", tag=tag)


def qr_code(address: str) -> SafeString:
    import zxingcpp

    code = zxingcpp.create_barcode(address, zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    drawn = b64encode(code.to_svg().encode()).decode()
    return format_html('<img class="qr-code" alt="" src="data:image/svg+xml;base64,{}">', drawn)
