import pytest
from django.core import mail
from django.utils import timezone
from django.utils.translation import override

from approvals.queries import reviewers_of
from loans.actions.people import deactivate
from loans.models import Person, Role
from tests.loans.importing import files
from tests.support.desk import ask, booked, settled

HEADINGS = "Username,Name,Email,Role,Supervisor\n"


def saved(text, **options):
    return files.saved(text, "people", **options)


def named(username):
    return Person.objects.get(username=username)


@pytest.mark.parametrize(
    "boss",
    [
        "NOOR",
        "ｎｏｏｒ.",
        "noor@example.org",
        "Noor Haddad",
        "Noor Haddad <noor@example.org>",
        '"Haddad, Noor"',
    ],
)
def test_a_supervisor_may_come_later_and_be_named_in_any_way(database, boss):
    text = f"{HEADINGS}sam,Sam Reed,,,{boss}\nnoor,Noor Haddad,noor@example.org,Supervisor,\n"
    assert saved(text).created == 2
    sam = named("sam")
    assert (sam.role, sam.supervisor, sam.supervisor.role) == ("staff", named("noor"), "supervisor")
    assert not sam.has_usable_password() and mail.outbox == []
    assert saved(text).unchanged == 2


def test_a_stored_supervisor_who_is_not_in_the_file_is_found_in_any_way(database):
    saved(f"{HEADINGS}Noor.,Noor Haddad,NOOR@example.org,desk,\nStraße,Ines Costa,,desk,\n")
    ways = {
        "Noor.": ["ｎｏｏｒ", "noor@EXAMPLE.org", "Someone <noor@example.org>", '"Haddad, Noor"'],
        "Straße": ["STRASSE", "ines costa", "Ines Costa <ines@example.org>"],
    }
    for username, spellings in ways.items():
        for spelling in spellings:
            saved(f"{HEADINGS}sam,,,,\n")
            saved(f"{HEADINGS}sam,,,,{spelling}\n")
            assert named("sam").supervisor == named(username), spelling


def test_being_named_as_a_supervisor_grants_no_role(database):
    report = saved("Username,Manager\nsam,noor\nnoor,\n")
    assert named("noor").role == "staff"
    assert "cannot review" in report.notes[0].message


def test_someone_who_is_their_own_supervisor_is_reviewed_by_another(cast, shelf):
    report = saved(f"{HEADINGS}noor,Noor,,supervisor,noor\n")
    assert "own supervisor" in report.notes[0].message
    assert reviewers_of(ask(named("noor")).request.proposal) == [cast.admin]


def test_a_supervisor_who_is_unknown_or_one_of_two_is_not_guessed(database):
    report = saved("Username,Name,Supervisor\na,Al Ray,\nb,Al Ray,\nc,,Al Ray\nd,,Nobody\n")
    assert [note.row for note in report.notes] == [4, 5]
    assert not Person.objects.exclude(supervisor=None).exists()


def test_snipe_its_columns(database):
    saved("First Name,Last Name,Email,Username,Activated,Job Title\nSam,Reed,,sreed,false,Admin\n")
    sam = named("sreed")
    assert (sam.name, sam.is_active, sam.role) == ("Sam Reed", False, "staff")


def test_a_file_with_no_usernames_goes_by_email(cast):
    saved("Name,Email\nOlive Owner,OWNER@example.org\nNew One,new@example.org\n")
    assert (named("owner").name, named("new@example.org").name) == ("Olive Owner", "New One")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,B,not mail,,", "not an email"),
        ("b,B,,boss,", "not a role"),
        ("A,B,,,", "already on row 2"),
        (",B,,,", "needs a username"),
    ],
)
def test_a_bad_row_stops_everything_unless_it_is_skipped(database, row, cause):
    text = f"{HEADINGS}a,A,,,\n{row}\n"
    assert cause in files.load(text, "people").problems[0].message
    assert not Person.objects.exists()
    saved(text, skip_bad_rows=True)
    assert Person.objects.get().name == "A"


def test_what_was_changed_in_the_product_is_not_undone(cast):
    deactivate(cast.admin, cast.colleague)
    Person.objects.filter(pk=cast.owner.pk).update(role="desk", edited_fields=["role"])
    saved("Username,Name,Role,Active\nowner,Olive,staff,yes\ncolleague,Col,staff,yes\n")
    assert (named("owner").name, named("owner").role) == ("Olive", "desk")
    assert not named("colleague").is_active


def test_a_missing_column_or_an_empty_role_changes_nothing(cast):
    saved("Username,Role\ndesk,\n")
    desk = named("desk")
    assert (desk.role, desk.email, desk.supervisor) == ("desk", "desk@example.org", cast.supervisor)


@pytest.mark.parametrize("cells", ["staff,yes", "admin,no"])
def test_the_only_administrator_stays_one(cast, cells):
    saved(f"Username,Role,Active\nadmin,{cells}\n")
    assert named("admin").is_admin


def test_someone_marked_inactive_loses_their_future_bookings(cast, shelf):
    loan = booked(cast.owner)
    saved("Username,Active\nowner,no\n")
    assert not named("owner").is_active and settled(loan).state == "cancelled"


def test_a_waiting_request_follows_the_new_supervisor(cast, shelf):
    loan = ask(cast.owner)
    saved("Username,Supervisor\nowner,other_supervisor\n")
    assert reviewers_of(settled(loan).request.proposal) == [cast.other_supervisor]


def test_an_address_pasted_from_a_mail_program_is_read(database):
    saved("Name,Email\nAmal,Amal Haddad <amal@example.org>\nBo,mailto:bo@example.org\n")
    assert {person.username for person in Person.objects.all()} == {
        "amal@example.org",
        "bo@example.org",
    }


@pytest.mark.parametrize(
    "text",
    [
        "First Name,Last Name,Email,Location\nSam,Reed,sam@example.org,Dubai\n",
        "Username,Name,Email,Room,Type\nsam,Sam Reed,sam@example.org,B12,Faculty\n",
        "Name,Surname,Email\nSam,Reed,sam@example.org\n",
        "Name,Surname,Email\nSam Reed,Reed,sam@example.org\n",
        "Vorname,Name,Email\nSam,Reed,sam@example.org\nTotal,1,\n",
    ],
)
def test_ordinary_lists_of_people_give_the_whole_name(database, text):
    saved(text)
    assert Person.objects.get().name == "Sam Reed"


def test_equipment_is_not_taken_for_people(database):
    assert "describe equipment" in files.load("Tag,Name,Email\nA,Mic,a@b.org\n", "people").refusal


def test_roles_are_read_in_everyday_words_and_as_the_arabic_pages_write_them(database):
    roles = dict.fromkeys(["Manager", "Line Manager", "Reviewer", "مدير"], "supervisor")
    roles |= dict.fromkeys(["Help Desk", "Front desk"], "desk")
    with override("ar"):
        roles |= {str(role.label): role.value for role in Role}
    saved("Username,Role\n" + "".join(f"{word},{word}\n" for word in roles))
    assert dict(Person.objects.values_list("username", "role")) == roles


def test_a_later_file_gives_usernames_to_people_who_came_by_email(database):
    saved("Name,Email\nSam Reed,sam@example.org\nNoor,noor@example.org\n")
    Person.objects.filter(name="Noor").update(last_login=timezone.now())
    text = f"{HEADINGS}sreed,Sam Reed,sam@example.org,,noor\nnoor,Noor,noor@example.org,,\n"
    assert saved(text).created == 0
    assert named("sreed").supervisor == named("noor@example.org")
    assert saved(text).unchanged == 2


def test_a_second_account_with_the_same_email_is_another_person(database):
    saved(f"{HEADINGS}sam,Sam,sam@example.org,,\n")
    saved(f"{HEADINGS}sam-admin,Sam,sam@example.org,admin,\n")
    assert named("sam").role == "staff"
