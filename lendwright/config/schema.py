"""Every setting, with its default and its limits. The engine's are inherited."""

import os
import re
from ipaddress import IPv6Address
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, SecretStr

from loans.destinations.config import DestinationConfig
from loans.reading.config import ModelConfig
from orchestration.config import EngineConfig
from orchestration.smtp import MailConfig

LANGUAGES: dict[str, str] = {"en": "English", "ar": "العربية"}
BROKERS = ("redis", "rediss", "redis+socket", "sentinel", "amqp", "amqps", "pyamqp")


def _zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError(f"{name!r} is not a time zone; write one such as 'Asia/Dubai'")
    return name


def _language(code: str) -> str:
    if code not in LANGUAGES:
        raise ValueError(f"choose one of {', '.join(LANGUAGES)}")
    return code


def _host(host: str) -> str:
    if re.fullmatch(r"[\w.-]+", host, re.ASCII):
        return host
    try:
        return str(IPv6Address(host.strip("[]")))
    except ValueError:
        raise ValueError("give only an address or a name, such as 0.0.0.0, with no port") from None


def _origin(url: HttpUrl) -> HttpUrl:
    if url.path not in (None, "/") or url.query or url.fragment or url.username:
        raise ValueError("give only a scheme, a host and a port, as in https://loans.example.org")
    return url


def _database(url: SecretStr) -> SecretStr:
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        if conninfo_to_dict(url.get_secret_value()).get("dbname"):
            return url
    except ProgrammingError:
        pass  # Its message would repeat the password.
    raise ValueError("write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE")


def _broker(url: SecretStr) -> SecretStr:
    if urlsplit(url.get_secret_value()).scheme not in BROKERS:
        raise ValueError("give a redis:// or amqp:// address, or leave it out to use PostgreSQL")
    return url


class OidcConfig(BaseModel):
    """The `[oidc]` table."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    issuer: HttpUrl
    client_id: str = Field(min_length=1)
    client_secret: SecretStr
    name: str = "single sign-on"
    scopes: list[str] = ["openid", "profile", "email"]
    groups_claim: str = "groups"
    # Each role, with the provider's groups that grant it.
    roles: dict[Literal["staff", "supervisor", "desk", "admin"], list[str]] = {}


class Config(EngineConfig):
    host: Annotated[str, AfterValidator(_host)] = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    public_url: Annotated[HttpUrl, AfterValidator(_origin)] | None = None
    time_zone: Annotated[str, AfterValidator(_zone)] | None = None
    mail_language: Annotated[str, AfterValidator(_language)] = "en"
    secret_key: Annotated[SecretStr, Field(min_length=50)] | None = None
    database_url: Annotated[SecretStr, AfterValidator(_database)] | None = None
    celery_broker_url: Annotated[SecretStr, AfterValidator(_broker)] | None = None

    web_workers: int = Field(min(4, max(1, (os.cpu_count() or 1) // 2)), ge=1, le=64)
    web_threads: int = Field(8, ge=1, le=30)
    proxies: int = Field(1, ge=1, le=10)
    reads_per_minute: int = Field(30_000, ge=1, le=10**9)
    writes_per_minute: int = Field(12_000, ge=1, le=10**9)
    anonymous_per_minute: int = Field(3000, ge=1, le=10**9)
    backups_kept: int = Field(14, ge=1)
    log_format: Literal["json", "text"] | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    destinations: dict[str, DestinationConfig] = {}
    mail: MailConfig | None = None
    model: ModelConfig | None = None
    oidc: OidcConfig | None = None
