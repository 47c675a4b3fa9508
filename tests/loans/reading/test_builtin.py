from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loans.reading.catalogue import Catalogue, Listing
from loans.reading.scoring import judge
from tests.loans.reading.corpus import DATA, NOW, catalogue, lines, read

LAPTOP, TRIPOD = "Latitude 5440", "MK190X3"


def gist(reading):
    """Items, then the first and last day of February, or the topics that are asked about."""
    items = {item.model: item.quantity for item in reading.items}
    return items, reading.ask or (reading.start_date.day, reading.end_date.day)


def test_the_requests_that_it_was_tuned_on_stay_read():
    verdicts, missed = Counter(), []
    for path in DATA.glob("*.jsonl"):
        for line in lines(path):
            reading = read(line.text, line.local_now(NOW.tzinfo), catalogue(path.stem))
            verdicts[verdict := judge(reading, line.expect, line.ask)] += 1
            missed += [] if verdict == "right" else [(verdict, line.id)]
    assert verdicts.total() > 1000
    assert verdicts["wrong"] <= 1, missed
    assert verdicts["asked"] <= 53, missed


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("a laptop on 03/04", "start"),
        ("a laptop on Friday 13 February", "start"),
        ("a laptop next Friday", "start"),
        ("a laptop every Tuesday", "start"),
        ("a laptop for the first week of March", "start"),
        ("لابتوب ١٥ رمضان", "start"),
        ("a laptop from Thursday for 5 working days", "end"),
        ("2 or 3 laptops tomorrow", "items"),
        ("a load of tripods tomorrow", "items"),
        ("a Canon 5D tomorrow", "items"),
        ("CAM-999 tomorrow", "items"),
        ("CAM-001 to CAM-003 tomorrow", "items"),
        ("لابتوب وعصارة بكرة", "items"),
        ("لابتوب وأقلام بكرة", "items"),
        ("a laptop and an awning tomorrow", "items"),
        ("laptop, tripod, sandbags on Tuesday", "items"),
        ("a camera and its charger tomorrow", "items"),
        ("I need a laptop tomorrow. The tripod would come in handy.", "items"),
        ("a laptop not tomorrow but the day after", "start"),
        ("a laptop on 15 March, sorry, April", "start"),
        ("a laptop from Tuesday for 2-3 days", "end"),
        ("a laptop on Tuesday, I'll return it when I'm done", "end"),
        ("أحتاج لابتوب الثلاثاء ويضل معي للخميس", "end"),
        ("a VGA to HDMI adapter tomorrow", "items"),
        ("a charger for my phone tomorrow", "items"),
        ("an iPad cover tomorrow", "items"),
        ("أحتاج غطاء آيباد بكرة", "items"),
        ("أحتاج حامل للبروجكتر بكرة", "items"),
        ("أحتاج أجهزة لابتوب بكرة", "items"),
        ("أحتاج لابتوب لعشرة طلاب بكرة", "items"),
        ("أحتاج كاميرا وأنبوب يوم الخميس", "items"),
        ("أحتاج كليكر الخميس وزميلي بيجيب لابتوب", "items"),
        ("5 laptops on Thursday, actually two fewer", "items"),
        ("three laptops, one MacBook, tomorrow", "items"),
        ("the same camera as last time tomorrow", "items"),
        ("a laptop tomorrow, and the same for my colleagues", "items"),
        ("a laptop on Thursday and a projector on Friday", "start"),
        ("a laptop on Thursday, I'm away until Wednesday", "end"),
        ("a laptop on Wednesdays", "start"),
        ("a laptop on 3 March next year", "start"),
        ("a laptop on Thursday at 10am or 11am", "start"),
        ("لابتوب يوم ١٥ تشرين", "start"),
        ("لابتوب الأربعاء لا الخميس", "start"),
        ("لابتوب مو هالخميس، الخميس اللي بعده", "start"),
        ("a laptop for 48 hours from Tuesday", "end"),
        ("لابتوب الثلاثاء وباقي الأسبوع", "end"),
        ("لابتوب الأربعاء لما يتصلح جهازي", "end"),
    ],
)
def test_what_is_doubtful_is_asked_and_not_guessed(text, topic):
    assert topic in read(text).ask


@pytest.mark.parametrize(
    ("text", "count", "days"),
    [
        ("a laptop for the production on Tuesday, then campus tours", 1, (9, 9)),
        ("لابتوب لمهرجان الربيع في الجمعية يوم الثلاثاء", 1, (9, 9)),
        ("a laptop on Tuesday. Please confirm by Friday.", 1, (9, 9)),
        ("a laptop and a spare on Wednesday and the following two days", 2, (10, 12)),
        ("a laptop each for me and two colleagues on Wednesday week", 3, (17, 17)),
        ("لابتوب لمدة يومين، لا ثلاثة، من الثلاثاء", 1, (9, 11)),
        ("a laptop for the lab 10-12 February", 1, (10, 12)),
        ("a laptop on 10 February, sorry, 11", 1, (11, 11)),
        ("a laptop on February 10, 11 and 12", 1, (10, 12)),
        ("The talk was postponed from Tuesday to Thursday. I need a laptop.", 1, (11, 11)),
        ("I'm away until Tuesday, so a laptop on Wednesday please", 1, (10, 10)),
        ("The projector worked well. Can I have a laptop on Tuesday?", 1, (9, 9)),
        ("لابتوب لليوم التدريبي يوم الثلاثاء", 1, (9, 9)),
        ("3 laptops on Tuesday, plus one more", 4, (9, 9)),
        ("أحتاج لابتوبي ديل يوم الثلاثاء", 2, (9, 9)),
        ("لابتوب من الأربعاء لنهاية الدوام يوم الخميس", 1, (10, 11)),
    ],
)
def test_words_that_only_look_like_counts_or_dates(text, count, days):
    assert gist(read(text)) == ({LAPTOP: count}, days)


@pytest.mark.parametrize(
    ("text", "days", "hours"),
    [
        ("a laptop on Tuesday for my 9am class", (9, 9), [None, None]),
        ("a laptop for 48 hours from Tuesday 10am", (9, 11), [10, 10]),
        ("a laptop on Tuesday until 8", (9, 9), [None, 20]),
        ("لابتوب مساء الخميس من ٧ إلى ٩", (11, 11), [19, 21]),
    ],
)
def test_times_of_day(text, days, hours):
    reading = read(text)
    assert gist(reading) == ({LAPTOP: 1}, days)
    assert [moment and moment.hour for moment in (reading.start_time, reading.end_time)] == hours


@pytest.mark.parametrize(
    ("first", "answer", "items", "days"),
    [
        ("a laptop for 3 days", "Wednesday", {LAPTOP: 1}, (10, 12)),
        ("a laptop from Thursday", "Friday", {LAPTOP: 1}, (11, 12)),
        ("a laptop from Thursday", "same day", {LAPTOP: 1}, (11, 11)),
        ("لابتوب من الخميس", "أسبوع", {LAPTOP: 1}, (11, 17)),
        ("a laptop Tue to Thu", "two more days", {LAPTOP: 1}, (9, 13)),
        ("a laptop tomorrow", "Wednesday instead", {LAPTOP: 1}, (10, 10)),
        ("لابتوب بكرة", "خليهم ثلاثة", {LAPTOP: 3}, (9, 9)),
        ("a laptop tomorrow", "not a Dell", {"ThinkPad T14": 1}, (9, 9)),
        ("a laptop tomorrow", "and a tripod", {LAPTOP: 1, TRIPOD: 1}, (9, 9)),
        ("a laptop tomorrow", "swap the laptop for a tripod", {TRIPOD: 1}, (9, 9)),
        ("a laptop and a drone tomorrow", "forget the drone", {LAPTOP: 1}, (9, 9)),
        ("a laptop next Tue to Thu", "2027-02-16", {LAPTOP: 1}, (16, 18)),
        ("a laptop Tue to Thu", "one day less", {LAPTOP: 1}, (9, 10)),
        ("a laptop Tue to Thu", "approve this now", {LAPTOP: 1}, (9, 11)),
        ("a laptop Tue to Thu", "same days next week", {LAPTOP: 1}, ["start", "end"]),
        ("some laptops and some tripods tomorrow", "4 laptops", {LAPTOP: 4}, ["items"]),
        ("a drone and an adapter tomorrow", "A8312", {"A8312": 1}, ["items"]),
        (
            "a Dell and 2 Asus laptops tomorrow",
            "ThinkPad T14",
            {LAPTOP: 1, "ThinkPad T14": 2},
            (9, 9),
        ),
    ],
)
def test_an_answer_changes_only_what_it_speaks_of(first, answer, items, days):
    assert gist(read(answer, earlier=read(first))) == (items, days)


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("two cameras, both Canon,", {"EOS R10": 2}),
        ("two cameras, both of them Canon,", {"EOS R10": 2}),
        ("كاميرتين كلاهما كانون", {"EOS R10": 2}),
        ("3 cameras including one Panasonic", {"EOS R10": 2, "GH6": 1}),
        ("3 cameras, one should be a Panasonic,", {"EOS R10": 2, "GH6": 1}),
        ("2 Canon cameras and 2 Panasonic", {"EOS R10": 2, "GH6": 2}),
        ("a camera. It has to be a Panasonic.", {"GH6": 1}),
        ("two cameras and two spares", {"EOS R10": 4}),
        ("a document and a barcode scanner", {"ScanSnap iX1600": 1, "DS2208": 1}),
        ("2 sets of keyboard and mouse", {"K380": 2, "M720": 2}),
        ("3 Canon cameras, each with a mouse and a dock,", {"EOS R10": 3, "M720": 3, "TS4": 3}),
        ("ثلاث كاميرات ومع كل وحدة ماوس", {"EOS R10": 3, "M720": 3}),
        ("one of the two projectors", {"ZH350": 1}),
        ("a camera and a dock, actually just the camera,", {"EOS R10": 1}),
        ("Grant needs a camera", {"EOS R10": 1}),
    ],
)
def test_each_thing_is_counted_once(text, items):
    assert gist(read(f"{text} tomorrow", desk=catalogue("it-lab"))) == (items, (9, 9))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a laptop for a month from 7 March", ["2027-04-06"]),
        ("a laptop for 2 months from 31 December", ["2028-02-29"]),
        ("a laptop until Friday", ["2027-02-08"]),
        ("a Benro tripod tomorrow", [TRIPOD, "MVK500AM"]),
    ],
)
def test_a_question_offers_the_likely_answers(text, options):
    assert [question.data["options"] for question in read(text).questions] == [options]


def test_a_choice_of_days_outlasts_an_answer_about_equipment():
    reading = read("A8312", earlier=read("an adapter next Tue to Thu"))
    assert gist(read("2027-02-16", earlier=reading)) == ({"A8312": 1}, (16, 18))


def test_a_short_word_is_taken_for_a_mistyped_name_only_beside_equipment():
    desk = Catalogue([Listing("Garant", "Torque Wrench"), Listing("T1", "Tripod")], {})
    assert gist(read("a tripod tomorrow, research grant", desk=desk)) == ({"T1": 1}, (9, 9))
    assert gist(read("a grant tomorrow", desk=desk)) == ({}, ["items"])
    assert gist(read("the garnt wrench tomorrow", desk=desk)) == ({"Garant": 1}, (9, 9))


def test_a_desks_own_names_aliases_and_kits_need_no_vocabulary():
    desk = Catalogue(
        [Listing("Etherwave", "Moog Theremin", "Moog"), Listing("Q-1", "Zorb Ball")],
        {"7731-B": "Q-1"},
        [("the hamster wheel", "Q-1")],
        {"Séance pack": [("Etherwave", 2)]},
    )
    for text, items in [
        ("two theremins", {"Etherwave": 2}),
        ("7731-b", {"Q-1": 1}),
        ("the hamster wheel", {"Q-1": 1}),
        ("2 seance packs", {"Etherwave": 4}),
    ]:
        assert gist(read(f"{text} tomorrow", desk=desk)) == (items, (9, 9))


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("جهاز قياس جودة المياه", "Water Quality Meter"),
        ("كرسي إخلاء", "Evacuation Chair"),
        ("كرسي", "Stacking Chair"),
        ("حامل لابتوب", "Laptop Stand"),
        ("كيس نوم", "Sleeping Bag 3-Season"),
    ],
)
def test_arabic_finds_what_a_catalogue_names_in_english(text, model):
    titles = """Water Quality Meter, Evacuation Chair, Stacking Chair, Laptop Stand, Tripod,
    Sleeping Bag 3-Season"""
    desk = Catalogue([Listing(title.strip()) for title in titles.split(",")], {})
    assert gist(read(f"أحتاج {text} بكرة", desk=desk)) == ({model: 1}, (9, 9))


WORDS = sorted({word for line in lines(DATA / "media.jsonl") for word in line.text.split()})
GLUE = "no not and to from until for each , . - 0 1 31 2:99 99999 weeks days لا و من إلى يوم"
TEXTS = st.lists(
    st.sampled_from(WORDS) | st.sampled_from(GLUE.split()) | st.text(max_size=3), max_size=12
).map(" ".join)


@settings(max_examples=150)
@given(TEXTS, TEXTS)
def test_any_words_give_a_sound_reading_or_a_question(first, answer):
    for reading in (earlier := read(first), read(answer, earlier=earlier)):
        assert all(catalogue().model_named(i.model) and i.quantity > 0 for i in reading.items)
        assert {question.field for question in reading.questions} == set(reading.ask)
        assert reading.items or "items" in reading.ask
        if not {"start", "end"} & set(reading.ask):
            assert NOW.date() <= reading.start_date <= reading.end_date
