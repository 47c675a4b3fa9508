"""The one check of every reading: whatever is invented or impossible becomes a question."""

from datetime import datetime, time

from loans.reading.catalogue import Catalogue
from loans.reading.schema import TOPICS, Question, Reading, ReadItem, Topic
from loans.terms import MAX_ITEMS, MAX_QUANTITY, MAX_REASON, MAX_YEARS_AHEAD

_MISSING: dict[Topic, str] = {"items": "no_items", "start": "no_start", "end": "no_end"}


def validate(draft: Reading, catalogue: Catalogue, now: datetime) -> Reading:
    questions = list(draft.questions)
    checked = [check_item(item, catalogue) for item in draft.items]
    questions += [found for found in checked if isinstance(found, Question)]
    items = _merged([found for found in checked if isinstance(found, ReadItem)])
    if len(items) > MAX_ITEMS:
        items = []
        questions.append(Question(field="items", code="reading.too_many_items"))

    start_time, end_time = _wall_clock(draft.start_time), _wall_clock(draft.end_time)
    asked = {*draft.ask, *(question.field for question in questions)}
    start = None if "start" in asked else draft.start_date
    end = None if "end" in asked else draft.end_date
    today, horizon = now.date(), now.year + MAX_YEARS_AHEAD
    if start and (start < today or start.year > horizon):
        code = "past_date" if start < today else "unclear_date"
        questions.append(_question("start", code, start.isoformat()))
        start, end = None, None if end == start else end
    if end and end.year > horizon:
        questions.append(_question("end", "unclear_date", end.isoformat()))
        end = None
    backwards = start == end and start_time and end_time and end_time <= start_time
    if end and (end < (start or today) or backwards):
        questions.append(Question(field="end", code="reading.ends_too_early"))
        end = end_time = None

    known = {"items": items and "items" not in asked, "start": start, "end": end}
    for topic in TOPICS:
        if not known[topic] and not any(question.field == topic for question in questions):
            # "until Friday" is likeliest to mean from today.
            data = {"options": [today.isoformat()]} if topic == "start" and end else {}
            questions.append(Question(field=topic, code=f"reading.{_MISSING[topic]}", data=data))
    return draft.model_copy(
        update={
            "items": items,
            "start_date": start,
            "end_date": end,
            "start_time": start_time,
            "end_time": end_time,
            "reason": _printable(draft.reason)[:MAX_REASON],
            "ask": [topic for topic in TOPICS if any(q.field == topic for q in questions)],
            "questions": sorted(questions, key=lambda question: TOPICS.index(question.field)),
        }
    )


def check_item(item: ReadItem, catalogue: Catalogue) -> ReadItem | Question:
    """The item under the catalogue's own spellings, or why it cannot be lent."""
    words = _printable(item.words)[:80]
    if item.tag:
        tag = catalogue.tag_named(item.tag)
        if tag is None:
            return _question("items", "unknown_tag", item.tag)
        if item.quantity != 1:
            return _question("items", "unclear_quantity", words or tag)
        return ReadItem(model=catalogue.tags[tag], tag=tag, fits=[catalogue.tags[tag]], words=words)
    model = catalogue.model_named(item.model)
    if model is None:
        return _question("items", "unknown_item", words or item.model)
    fits = list(dict.fromkeys([model, *filter(None, map(catalogue.model_named, item.fits))]))
    if not 1 <= item.quantity <= MAX_QUANTITY:
        return _question("items", "unclear_quantity", words or model, fits=fits)
    return ReadItem(model=model, quantity=item.quantity, fits=fits, words=words)


def _merged(items: list[ReadItem]) -> list[ReadItem]:
    lines: dict[object, ReadItem] = {}
    for item in items:
        line = lines.setdefault(item.tag or tuple(item.fits), item)
        if line is not item and not item.tag:
            line.quantity += item.quantity
    return list(lines.values())


def _question(field: Topic, code: str, words: str, **data: object) -> Question:
    return Question(
        field=field, code=f"reading.{code}", data={"words": _printable(words)[:80], **data}
    )


def _wall_clock(moment: time | None) -> time | None:
    return moment and time(moment.hour, moment.minute)


def _printable(text: str) -> str:
    """PostgreSQL stores no NUL, and a model may write one."""
    return " ".join(text.replace("\0", " ").split())
