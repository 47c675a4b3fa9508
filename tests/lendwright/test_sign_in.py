import re
import time

import pytest
from allauth.mfa.totp.internal.auth import TOTP, format_hotp_value, hotp_value
from django.core.cache import cache
from django.test import Client

from loans.actions.people import deactivate
from loans.models import Person

PASSWORD = "plain marble lantern"


@pytest.fixture
def owner(cast):
    cast.owner.set_password(PASSWORD)
    cast.owner.email = "Owner@Example.org"
    cast.owner.save()
    yield cast.owner
    cache.clear()


def sign_in(login="owner", password=PASSWORD):
    client = Client()
    client.answer = client.post("/accounts/login/", {"login": login, "password": password})
    return client


def is_in(client):
    return client.get("/profile/").status_code == 200


@pytest.mark.parametrize("login", ["owner", "OWNER", "owner@example.org"])
def test_a_username_or_address_signs_in_whatever_its_case(owner, login):
    assert is_in(sign_in(login))


def test_guessing_locks_the_account_for_a_while(owner):
    for _ in range(5):
        assert not is_in(sign_in(password="wrong"))
    locked_out = sign_in()
    assert "Too many failed" in locked_out.answer.text
    assert not is_in(locked_out)


def test_nobody_can_sign_up_or_change_their_own_address(owner, client):
    fields = {"username": "eve", "email": "eve@example.org", "password1": PASSWORD}
    client.post("/accounts/signup/", fields)
    assert not Person.objects.filter(username="eve").exists()
    answer = sign_in().post("/accounts/email/", {"email": "eve@example.org", "action_add": ""})
    assert answer.url == "/profile/"


def test_the_admin_has_no_sign_in_of_its_own(cast, client):
    cast.admin.set_password(PASSWORD)
    cast.admin.save()
    answer = client.post("/admin/login/", {"username": "admin", "password": PASSWORD})
    assert answer.url == "/accounts/login/"
    assert not is_in(client)


def test_deactivating_ends_a_session_at_once(owner, cast):
    client = sign_in()
    deactivate(cast.admin, owner)
    assert not is_in(client)
    assert not is_in(sign_in())


def test_a_reset_link_comes_by_mail_and_works_once(owner, mail_server, client, settings):
    for address in ("stranger@example.org", "owner@example.org"):
        answer = client.post("/accounts/password/reset/", {"email": address})
        assert answer.url == "/accounts/password/reset/done/"
    (message,) = mail_server.messages
    path = re.search(rf"{settings.PUBLIC_URL}(\S+)", message.get_content())[1]
    client.post(client.get(path).url, dict.fromkeys(["password1", "password2"], "another fine one"))
    assert is_in(sign_in(password="another fine one"))
    assert not is_in(sign_in())
    assert Client().get(path).context["token_fail"]


def test_a_second_factor_is_asked_for_until_an_administrator_removes_it(owner, cast, client):
    secret = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"
    TOTP.activate(owner, secret)
    halfway = sign_in()
    halfway.post(halfway.answer.url, {"code": "12345"})
    assert "_auth_user_id" not in halfway.session
    code = format_hotp_value(hotp_value(secret, int(time.time()) // 30))
    halfway.post(halfway.answer.url, {"code": code})
    assert is_in(halfway)

    client.force_login(cast.admin)
    client.post(f"/people/{owner.pk}/access/", {"change": "remove_second_factor"})
    assert is_in(sign_in())


def test_a_second_factor_is_set_up_from_the_pages(owner):
    browser, activate = sign_in(), "/accounts/2fa/totp/activate/"
    page = browser.post(browser.get(activate).url, {"password": PASSWORD}, follow=True)
    code = format_hotp_value(hotp_value(page.context["form"].secret, int(time.time()) // 30))
    codes = browser.post(activate, {"code": code}, follow=True).context["unused_codes"]
    halfway = sign_in()
    assert not is_in(halfway)
    halfway.post(halfway.answer.url, {"code": codes[0]})
    assert is_in(halfway)


def test_a_second_factor_is_offered_only_with_a_password_to_confirm_it(owner, cast, client):
    assert "/accounts/2fa/" in sign_in().get("/profile/").text
    client.force_login(cast.colleague)
    assert "/accounts/2fa/" not in client.get("/profile/").text


def test_a_lock_in_the_cache_has_one_holder_until_it_expires(database):
    assert (cache.add("lock", "first", 60), cache.add("lock", "second", 60)) == (True, False)
    assert cache.get("lock") == "first"
    cache.set("lock", "expired", -1)
    assert (cache.add("lock", "third", None), cache.get("lock")) == (True, "third")
