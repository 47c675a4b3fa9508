from urllib.parse import urlsplit

from allauth.account.signals import password_reset
from django.test import Client

from lendwright.accounts import access, invitations
from loans import feed
from loans.actions.people import deactivate
from tests.support.clients import browsing


def status_of(link):
    return Client().get(urlsplit(link).path).status_code


def test_reactivating_revives_no_session_and_no_feed(cast):
    theirs, anothers, address = browsing(cast.owner), browsing(cast.desk), feed.issue(cast.owner)
    assert status_of(address) == 200
    deactivate(cast.admin, cast.owner)
    access.reactivate(cast.admin, cast.owner)
    assert theirs.get("/profile/").status_code == 302
    assert anothers.get("/profile/").status_code == 200
    assert status_of(address) == 404


def test_a_link_ends_once_its_person_gets_in_another_way(cast):
    signed_in, was_reset = invitations.new_links([cast.owner, cast.colleague])
    browsing(cast.owner)
    password_reset.send(None, request=None, user=cast.colleague)
    assert (status_of(signed_in), status_of(was_reset)) == (404, 404)
    assert status_of(invitations.new_links([cast.owner])[0]) == 200
