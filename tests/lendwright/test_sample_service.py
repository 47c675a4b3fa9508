import httpx
import pytest

BODY = {
    "reference": "LN-1",
    "borrower": "<script>Owner</script>",
    "units": ["CAM-1"],
    "starts_at": "2027-03-01T09:00:00Z",
    "ends_at": "2027-03-02T09:00:00Z",
    "reason": "",
}


@pytest.fixture
def web(booking_service):
    with httpx.Client(base_url=booking_service.url, trust_env=False, timeout=30) as client:
        yield client


def book(web, key="key", **changes):
    return web.post("/bookings", json=BODY | changes, headers={"Idempotency-Key": f'"{key}"'})


def test_its_switches_work_from_its_page_which_shows_text_as_text(booking_service, web):
    web.post("/switches/error_after")
    assert [book(web).status_code, book(web).status_code] == [500, 201]

    web.post("/switches/no_lookup")
    assert web.get("/bookings?key=key").status_code == 404
    web.post("/switches/down")
    assert book(web).status_code == 503

    page = web.get("/").text
    assert "2 active, 1 booked twice" in page and "&lt;script&gt;Owner" in page
    assert web.post("/switches/down", headers={"Origin": "https://example.org"}).status_code == 403
    assert web.get("/control").json()["down"] is True


def test_records_keys_and_lost_keys_survive_a_kill(booking_service, web):
    booking_service.set(deduplicates_for=3600)
    first = book(web).json()
    booking_service.fail_next("lose_reply_and_key")
    with pytest.raises(httpx.RemoteProtocolError):
        book(web, "lost")

    booking_service.stop()
    booking_service.start()

    assert book(web).json() == first
    assert book(web, reason="Another").status_code == 422
    assert web.get("/bookings?key=lost").status_code == 503
    assert len(booking_service.bookings()) == 2


def test_the_same_seed_gives_the_same_faults(booking_service, web):
    def statuses():
        booking_service.set(seed=7, rates={"refuse": 0.3, "throttle": 0.3})
        return [book(web).status_code for _ in range(20)]

    first = statuses()
    assert first == statuses() and set(first) == {201, 422, 429}


def test_bad_input_is_refused_with_its_cause(booking_service, web):
    assert "units" in book(web, units="CAM-1").json()["detail"]
    assert "offset" in book(web, ends_at="2027-03-02").json()["detail"]
    assert "Idempotency-Key" in web.post("/bookings", json=BODY).json()["detail"]
    assert web.patch("/control", content=b"[" * 100_000).status_code == 400
    with pytest.raises(ValueError, match="no fault called explode"):
        booking_service.fail_next("explode")
    assert booking_service.bookings() == []
