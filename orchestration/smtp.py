"""Sending mail, with each failure put in its class. SMTP promises nothing."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email import policy
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from hashlib import sha256
from typing import TYPE_CHECKING, Annotated, Literal, Self

from django.conf import settings
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, model_validator

import orchestration

if TYPE_CHECKING:
    from aiosmtplib import SMTP

LONGEST_LINE = 998
NEEDS_SIGN_IN = {530, 534, 535, 538}


def _one_address(text: str) -> str:
    mailbox, _, domain = parseaddr(text)[1].rpartition("@")
    if not (mailbox and domain and text.isprintable()) or text.count("@") > 1 or "=?" in text:
        raise ValueError("this is not one mail address")
    return text


Address = Annotated[str, AfterValidator(_one_address)]


class MailConfig(BaseModel):
    """The `[mail]` table of the settings."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)

    host: str = Field(min_length=1)
    port: int = Field(587, ge=1, le=65535)
    sender: Address
    username: str | None = None
    password: SecretStr | None = None
    security: Literal["starttls", "tls", "none"] | None = None
    timeout: float = Field(30, gt=0, le=3600)

    @model_validator(mode="after")
    def _encrypt_what_leaves_the_machine(self) -> Self:
        if self.security is None:
            local = self.host in {"localhost", "127.0.0.1", "::1"}
            self.security = "tls" if self.port == 465 else "none" if local else "starttls"
        return self


class Mail(BaseModel):
    to: str
    subject: str
    body: str


def mail_is_configured() -> bool:
    return bool(getattr(settings, "ORCHESTRATION_MAIL", None))


def mail_destination() -> orchestration.Destination:
    if not mail_is_configured():
        return orchestration.Destination("mail")
    return orchestration.Destination("mail", timeout=_config().timeout)


async def check_mail() -> str:
    """Connect, sign in and name the sender, sending nothing."""
    config = _config()
    async with _session(config) as smtp:
        await _name_the_sender(smtp, config, utf8=not parseaddr(config.sender)[1].isascii())
        return f"The mail server at {config.host}:{config.port} accepts a connection."


async def send_mail(mail: Mail, key: str) -> orchestration.Receipt:
    """The receipt is the Message-ID, which the key fixes, so a server's log can be searched."""
    from aiosmtplib import SMTPDataError

    config = _config()
    try:
        message = _compose(mail, key, config)
    except ValueError as error:
        raise orchestration.Invalid(f"Cannot write to {mail.to!r}: {error}.") from None
    sender, recipient = parseaddr(config.sender)[1], parseaddr(mail.to)[1]
    utf8 = not (sender + recipient).isascii()
    content = message.as_bytes(policy=policy.SMTPUTF8 if utf8 else policy.SMTP)

    async with _session(config) as smtp:
        await _name_the_sender(smtp, config, utf8)
        async with _before_the_message(config, refused=orchestration.Invalid):
            await smtp.rcpt(recipient, encoding="utf-8")
        try:
            async with asyncio.timeout(config.timeout):
                reply = await smtp.data(content)
        except Exception as error:
            if isinstance(error, SMTPDataError) and 400 <= error.code < 600:
                raise _refusal(error.code, error.message, config, orchestration.Invalid) from None
            raise orchestration.Unknown(
                f"The mail server did not say whether it took the message ({type(error).__name__})."
            ) from None
    return orchestration.Receipt(
        str(message["Message-ID"]).strip(), {"reply": _quote(reply.message, config)}
    )


async def _name_the_sender(smtp: SMTP, config: MailConfig, utf8: bool) -> None:
    options = ["SMTPUTF8"] if utf8 else []
    async with _before_the_message(config):
        await smtp.mail(parseaddr(config.sender)[1], options=options, encoding="utf-8")


def _config() -> MailConfig:
    if not mail_is_configured():
        raise orchestration.Denied("No mail server is set.")
    return MailConfig.model_validate(settings.ORCHESTRATION_MAIL)


def _compose(mail: Mail, key: str, config: MailConfig) -> EmailMessage:
    message = EmailMessage()
    message["From"] = config.sender
    message["To"] = _one_address(mail.to)
    # "=?" would start an encoded word, and the header would say something other than the text.
    message["Subject"] = " ".join(mail.subject.split()).replace("=?", "=\N{WORD JOINER}?")
    message["Date"] = formatdate(usegmt=True)
    domain = parseaddr(config.sender)[1].rpartition("@")[2].encode("idna").decode()
    message["Message-ID"] = f"<{sha256(key.encode()).hexdigest()[:24]}@{domain}>"
    message["Auto-Submitted"] = "auto-generated"
    plain = mail.body.isascii() and all(len(n) <= LONGEST_LINE for n in mail.body.split("\n"))
    message.set_content(mail.body, cte="7bit" if plain else "quoted-printable")
    return message


@asynccontextmanager
async def _session(config: MailConfig) -> AsyncIterator[SMTP]:
    from aiosmtplib import SMTP

    smtp = SMTP(
        hostname=config.host,
        port=config.port,
        username=config.username,
        password=config.password.get_secret_value() if config.password else None,
        use_tls=config.security == "tls",
        start_tls=config.security == "starttls",
        timeout=None,
    )
    try:
        async with _before_the_message(config):
            await smtp.connect()
        yield smtp
        # A server that hangs up instead of saying goodbye has still taken the message.
        with suppress(Exception):
            await smtp.quit(timeout=config.timeout / 30)
    finally:
        smtp.close()


@asynccontextmanager
async def _before_the_message(
    config: MailConfig, refused: type[Exception] | None = None
) -> AsyncIterator[None]:
    """Until DATA nothing can have been delivered, however the conversation ends."""
    from aiosmtplib import SMTPException, SMTPResponseException

    try:
        # Well inside the attempt's own time limit, which could only report an unknown outcome.
        async with asyncio.timeout(config.timeout / 3):
            yield
    except SMTPResponseException as error:
        raise _refusal(error.code, error.message, config, refused or orchestration.Denied) from None
    except OSError as error:
        raise orchestration.Unavailable(
            f"Could not talk to the mail server: {_quote(str(error), config) or 'timed out'}."
        ) from None
    except SMTPException as error:
        raise orchestration.Denied(_quote(str(error), config)) from None


def _refusal(code: int, text: str, config: MailConfig, permanent: type[Exception]) -> Exception:
    message = f"The mail server answered {code}: {_quote(text, config)}"
    if code in NEEDS_SIGN_IN:
        return orchestration.Denied(message)
    return permanent(message) if code >= 500 else orchestration.Unavailable(message)


def _quote(text: str, config: MailConfig) -> str:
    return quote_peer(text, config.password.get_secret_value() if config.password else "")


def quote_peer(text: str, *secrets: str) -> str:
    """A server's words, made fit to store and show: it may echo credentials or send NUL."""
    for secret in filter(None, secrets):
        text = text.replace(secret, "[hidden]")
    return " ".join("".join(c if c.isprintable() else " " for c in text[:300]).split())
