"""Tokens and links are long and random, so a fast hash is enough to store them safely."""

import hashlib
from secrets import token_hex


def new_secret(prefix: str = "") -> str:
    return prefix + token_hex(24)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
