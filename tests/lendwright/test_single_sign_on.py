"""Against a local OpenID Connect provider, through a real web process."""

import httpx
import pytest
from oidc_provider_mock import run_server_in_thread

from tests.support.stack import Stack

ROLES = {"admin": ["it"], "desk": ["media"], "staff": ["employees"]}


@pytest.fixture(scope="module")
def desk():
    with run_server_in_thread() as provider, pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        issuer = f"http://localhost:{provider.server_port}"
        oidc = {"issuer": issuer, "client_id": "desk", "client_secret": "s3cret", "roles": ROLES}
        with Stack(oidc=oidc) as stack:
            stack.issuer, stack.provider = issuer, provider
            stack.stock().run("migrate")
            stack.start("web")
            stack.wait_until_ready("/healthz")
            yield stack


def sign_on(desk, subject, email, groups=(), verified=True):
    """The page that the person ends on."""
    claims = {"email": email, "email_verified": verified, "groups": list(groups)}
    with httpx.Client(
        base_url=desk.url, follow_redirects=True, trust_env=False, timeout=60
    ) as browser:
        browser.put(f"{desk.issuer}/users/{subject}", json=claims).raise_for_status()
        assert "Continue with single sign-on" in browser.get("/accounts/login/").text
        fields = {"csrfmiddlewaretoken": browser.cookies["csrftoken"], "next": "/profile/"}
        consent = browser.post("/accounts/oidc/sso/login/", data=fields)
        return browser.post(consent.url, data={"sub": subject})


def roles_of(desk, email):
    return [role for (role,) in desk.sql("SELECT role FROM loans_person WHERE email = %s", email)]


def test_a_verified_address_attaches_to_the_imported_person_for_good(desk):
    assert sign_on(desk, "s1", "Supervisor@Example.org", ["employees"]).url.path == "/profile/"
    assert roles_of(desk, "supervisor@example.org") == ["supervisor"]
    assert "supervisor@example.org" in sign_on(desk, "s1", "renamed@example.org").text
    assert sign_on(desk, "successor", "supervisor@example.org", ["employees"]).status_code == 403


def test_an_unverified_address_opens_nothing(desk):
    assert sign_on(desk, "s2", "admin@example.org", ["it"], verified=False).status_code == 403
    assert desk.sql("SELECT FROM socialaccount_socialaccount WHERE uid = 's2'") == []


def test_a_stranger_needs_a_mapped_group(desk):
    assert sign_on(desk, "s3", "new@example.org", ["students"]).status_code == 403
    assert roles_of(desk, "new@example.org") == []
    assert sign_on(desk, "s3", "new@example.org", ["employees"]).url.path == "/profile/"
    assert roles_of(desk, "new@example.org") == ["staff"]


def test_groups_give_and_take_roles(desk):
    for groups, role in [(["media", "it"], "admin"), (["media"], "desk"), ([], "staff")]:
        sign_on(desk, "s4", "owner@example.org", groups)
        assert roles_of(desk, "owner@example.org") == [role]


def test_the_last_administrator_keeps_the_role_without_its_group(desk):
    assert sign_on(desk, "s6", "admin@example.org", ["employees"]).url.path == "/profile/"
    assert roles_of(desk, "admin@example.org") == ["admin"]


def test_a_deactivated_person_stays_out(desk):
    desk.sql("UPDATE loans_person SET is_active = false WHERE username = 'colleague'")
    assert sign_on(desk, "s5", "colleague@example.org", ["it"]).url.path != "/profile/"
    assert roles_of(desk, "colleague@example.org") == ["staff"]


def test_a_provider_that_is_down_is_named(desk, monkeypatch):
    def broken(environ, start_response):
        start_response("502 Bad Gateway", [])
        return [b""]

    monkeypatch.setattr(desk.provider, "app", broken)
    with httpx.Client(base_url=desk.url, trust_env=False, timeout=60) as browser:
        fields = {"csrfmiddlewaretoken": browser.get("/accounts/login/").cookies["csrftoken"]}
        answer = browser.post("/accounts/oidc/sso/login/", data=fields)
    assert answer.status_code == 503
    assert "provider is not answering" in answer.text
