import json
import logging

import pytest

from lendwright import logs
from lendwright.config import addresses, sources
from lendwright.config.home import Home
from lendwright.config.schema import Config
from lendwright.errors import SetupError
from lendwright.launcher import demo
from tests.support.stack import Stack


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LENDWRIGHT_HOME", str(tmp_path))
    monkeypatch.delenv("DATABASE_URL")
    monkeypatch.delenv("LENDWRIGHT_SECRET_KEY")
    return Home(tmp_path)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('time_zone = "Mars/Olympus"', "time_zone: 'Mars/Olympus' is not a time zone"),
        ('timezone = "UTC"', "timezone: there is no such setting; did you mean time_zone?"),
        ('host = "0.0.0.0:8000"', "host: give only an address"),
        ("lease_seconds = -1", "lease_seconds: "),
        ('public_url = "https://example.org/loans"', "public_url: give only a scheme"),
        ('secret_key = "short"', "secret_key: "),
        ('[destinations.booking]\nkind = "ftp"', "destinations.booking.kind: "),
        ('[oidc]\nissuer = "https://example.org"', "oidc.client_id: Field required"),
        ("lease_seconds = = 3", "line 1"),
    ],
)
def test_a_bad_setting_is_named(home, text, said):
    home.settings_file.write_text(text)
    with pytest.raises(SetupError) as refusal:
        sources.load()
    assert said in str(refusal.value)
    assert "lendwright.toml" in str(refusal.value)


def test_a_bad_variable_is_named_without_its_value(home, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "mysql://desk:hunter2@localhost/desk")
    with pytest.raises(SetupError, match="DATABASE_URL") as refusal:
        sources.load()
    assert "hunter2" not in str(refusal.value)


def test_a_variable_overrides_one_key_of_a_table(home, monkeypatch):
    text = 'lease_seconds = 9\n[mail]\nhost = "localhost"\nsender = "desk@example.org"\nport = 25'
    home.settings_file.write_text(text, encoding="utf-8-sig")
    monkeypatch.setenv("LENDWRIGHT_MAIL__PORT", "2525")
    monkeypatch.setenv("LENDWRIGHT_MAIL__PASSWORD", "123456")
    config = sources.load()
    assert (config.lease_seconds, config.mail.host, config.mail.port) == (9, "localhost", 2525)
    assert config.mail.password.get_secret_value() == "123456"


def test_the_secret_key_is_made_once_and_kept_private(home):
    assert home.secret_key() == home.secret_key()
    assert len(home.secret_key()) >= 50
    assert home.key_file.stat().st_mode & 0o777 == 0o600


def test_the_demo_keeps_out_of_a_real_desk(home, monkeypatch):
    assert demo.home_beside(home) == home
    home.secret_key()
    assert demo.home_beside(home).path == home.path / "demo"
    demo.configure(home, 8000)
    monkeypatch.setenv("DATABASE_URL", "postgresql://localhost/real")
    assert sources.load().database_url is None


def test_the_desk_answers_only_to_its_own_names():
    assert set(addresses.allowed_hosts(Config())) == {"127.0.0.1", "localhost", "[::1]"}
    public = Config(public_url="https://Loans.example.org/")
    assert addresses.public_url(public) == "https://loans.example.org"
    assert "loans.example.org" in addresses.allowed_hosts(public)
    assert "0.0.0.0" not in addresses.public_url(Config(host="0.0.0.0"))


def test_the_deployment_check_is_clean_behind_a_tls_proxy():
    with Stack(public_url="https://loans.example.org") as stack:
        assert "no issues" in stack.run("check", "--deploy", "--fail-level=WARNING").stdout


def test_a_log_line_has_the_reference_and_no_secret():
    mail = {"host": "localhost", "sender": "desk@example.org", "password": "correct horse"}
    options = logs.configuration(Config(mail=mail, log_format="json"), "k" * 50)
    formatter = options["formatters"]["line"].pop("()")(**options["formatters"]["line"])
    secrets = ["correct horse", "k" * 50, "lw_" + "a1" * 24, "/welcome/" + "b2" * 24, ":pw123@"]
    error = ValueError(" ".join(secrets))
    fields = {"msg": "LN-22222-BBBBB %s", "args": (error,), "exc_info": (ValueError, error, None)}
    line = formatter.format(logging.makeLogRecord({"name": "x", "levelname": "ERROR", **fields}))
    assert json.loads(line)["reference"] == "LN-22222-BBBBB"
    assert [secret for secret in secrets if secret in line] == []


def test_the_demo_takes_nothing_from_a_real_desks_settings(tmp_path, monkeypatch):
    (tmp_path / "lendwright.toml").write_text(
        '[destinations.booking]\nkind="http"\nurl="http://127.0.0.1:1"\ntoken="real"\n'
        'deduplicates_for=86400\n[mail]\nhost="127.0.0.1"\nsender="desk@example.org"\n'
    )
    monkeypatch.setenv("LENDWRIGHT_HOME", str(tmp_path))
    monkeypatch.delenv("DATABASE_URL", raising=False)
    monkeypatch.delenv("LENDWRIGHT_SECRET_KEY", raising=False)
    home = demo.home_beside(Home.find())
    monkeypatch.setenv("LENDWRIGHT_HOME", str(home.path))
    demo.mark(home)
    demo.configure(home, 8100)
    config = sources.load()
    booking = config.destinations["booking"]
    assert (booking.deduplicates_for, booking.token, config.mail) == (None, None, None)
