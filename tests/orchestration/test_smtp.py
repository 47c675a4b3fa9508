import pytest
from aiosmtpd.smtp import AuthResult

from orchestration import Denied, Invalid, Unavailable, Unknown
from orchestration.smtp import Mail, MailConfig, send_mail
from tests.support.mail_server import MailServer

MAIL = Mail(to="owner@example.org", subject="Your loan", body="It is booked.\n")


@pytest.mark.parametrize(
    ("stage", "fault", "failure", "delivered"),
    [
        ("after_recipient", "lose_reply", Unavailable, 0),
        ("after_recipient", "450 Greylisted", Unavailable, 0),
        ("after_recipient", "550 No such person", Invalid, 0),
        ("after_recipient", "530 Sign in first", Denied, 0),
        ("after_data", "451 Try later", Unavailable, 0),
        ("after_data", "554 Looks like spam", Invalid, 0),
        ("after_data", "gibberish", Unknown, 0),
        ("after_data", "lose_reply", Unknown, 1),
    ],
)
async def test_only_silence_after_the_message_is_unknown(
    mail_server, stage, fault, failure, delivered
):
    getattr(mail_server, stage).append(fault)
    with pytest.raises(failure):
        await send_mail(MAIL, "key")
    assert len(mail_server.messages) == delivered


@pytest.mark.parametrize("to", ["owner@example.org", "ليلى@example.org"])
async def test_peoples_text_stays_text(mail_server, to):
    subject = "حجز\r\nBcc: other@example.org =?utf-8?q?=0AX-Added:_1?="
    body = "Zürich\n.\nQUIT\n" + "x" * 2000 + "\n"

    receipt = await send_mail(Mail(to=to, subject=subject, body=body), "key")

    [message] = mail_server.messages
    assert message["Message-ID"].strip() == receipt.id
    assert message["Subject"].replace("\N{WORD JOINER}", "") == subject.replace("\r\n", " ")
    assert (message["Bcc"], message["X-Added"]) == (None, None)
    assert message.get_content().replace("\r\n", "\n") == body


@pytest.mark.parametrize("to", ["", "nobody", "a@example.org, b@example.org", "a@x.org\r\nDATA"])
async def test_a_bad_address_is_invalid(mail_server, to):
    with pytest.raises(Invalid):
        await send_mail(MAIL.model_copy(update={"to": to}), "key")
    assert mail_server.messages == []


async def test_it_signs_in_and_a_wrong_password_is_denied_and_not_quoted(settings):
    def sign_in(server, session, envelope, mechanism, login):
        if login.password == b"right":
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 {login.password.decode()}?")

    server = MailServer(authenticator=sign_in, auth_require_tls=False)
    server.start()
    try:
        settings.ORCHESTRATION_MAIL = server.table | {"username": "desk", "password": "s3cret"}
        with pytest.raises(Denied, match=r"535: \[hidden\]"):
            await send_mail(MAIL, "key")
        settings.ORCHESTRATION_MAIL["password"] = "right"
        await send_mail(MAIL, "key")
    finally:
        server.stop()
    assert len(server.messages) == 1


async def test_mail_to_another_machine_is_encrypted_or_not_sent(mail_server, settings):
    remote = {"host": "mail.example.org", "sender": "desk@example.org"}
    assert MailConfig(**remote).security == "starttls"
    assert MailConfig(**remote, port=465).security == "tls"

    settings.ORCHESTRATION_MAIL = mail_server.table | {"security": "starttls"}
    with pytest.raises(Denied, match="STARTTLS"):
        await send_mail(MAIL, "key")
    assert mail_server.messages == []
