from django.urls import path

from lendwright.accounts import invitations
from lendwright.site import backups, people, profile, setup, welcome

app_name = "site"
urlpatterns = [
    path(f"{invitations.PATH}<str:secret>/", welcome.welcome, name="welcome"),
    path("setup/", setup.setup, name="setup"),
    path("people/", people.people, name="people"),
    path("people/add/", people.add, name="add_person"),
    path("people/invite/", people.invite, name="invite"),
    path("people/<int:person_id>/", people.person, name="person"),
    path("people/<int:person_id>/access/", people.change_access, name="access"),
    path("people/<int:person_id>/deactivate/", people.deactivate, name="deactivate"),
    path("profile/", profile.profile, name="profile"),
    path("profile/tokens/<int:token_id>/revoke/", profile.revoke_token, name="revoke_token"),
    path("backups/", backups.backups, name="backups"),
    path("backups/our-bookings.csv", backups.our_bookings, name="our_bookings"),
    path("backups/strays/<int:stray_id>/release/", backups.release, name="release_stray"),
]
