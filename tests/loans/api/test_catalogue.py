from loans.models import Kit
from tests.support.cast import stock
from tests.support.desk import at, booked


def period():
    return {"starts_at": at(2).isoformat(), "ends_at": at(3).isoformat()}


def test_units_are_listed_with_their_models_name(api):
    units = api().get("units/", {"model": "eos 90d"}).json()["results"]
    assert [(unit["tag"], unit["model"]) for unit in units] == [
        ("CAM-1", "EOS 90D"),
        ("CAM-2", "EOS 90D"),
    ]
    assert len(api().get("units/").json()["results"]) == 6


def test_a_search_needs_every_word_and_counts_what_is_free(api, cast):
    booked(cast.colleague)
    (found,) = api().get("catalogue/models/", {"q": "camera canon", **period()}).json()["results"]
    assert (found["title"], found["units"], found["free"]) == ("Canon EOS 90D DSLR Camera", 2, 1)
    assert api().get("catalogue/models/", {"q": "%"}).json()["results"] == []
    half = api().get("catalogue/models/", {"starts_at": period()["starts_at"]})
    assert list(half.json()["errors"]) == ["ends_at"]


def test_kits_and_categories_are_listed(api, shelf):
    Kit.objects.create(name="Interview").items.create(model=shelf.camera)
    (kit,) = api().get("catalogue/kits/").json()["results"]
    assert kit["items"] == [{"model": "EOS 90D", "quantity": 1}]
    categories = api().get("catalogue/categories/").json()["results"]
    assert [category["name"] for category in categories] == ["Cables", "Cameras", "Supports"]


def test_a_taken_model_comes_with_the_nearest_period_and_similar_models(api, cast):
    stock("Befree", "Supports", "TRI-2")
    booked(cast.colleague, "MK190X3")
    found = api().get("availability/", {"model": "MK190X3", **period()}).json()
    assert (found["free"], found["similar_models"]) == (0, ["Befree"])
    moved = api().get("availability/", {"model": "MK190X3", **found["nearest_period"]}).json()
    assert (moved["free"], moved["nearest_period"]) == (1, None)
    assert api().get("availability/", {"model": "Nothing", **period()}).status_code == 404

    day = at(2).date().isoformat()
    days = api().get("availability/days/", {"model": "MK190X3", "month": day}).json()["days"]
    assert {"date": day, "free": 0, "closed": False} in days
