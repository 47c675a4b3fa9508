"""Accepting answers: each counts for one question that was shown, and is final."""

import logging
from collections.abc import Mapping
from typing import Any

from orchestration.errors import BadAnswer
from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry
from orchestration.replay.history import History, Question
from orchestration.values.codec import Codec, peek
from orchestration.values.identity import digest
from orchestration.values.types import adapter_for, coerce

logger = logging.getLogger("orchestration")


def checked(request_id: str, value: Any, response_type: Any) -> Any:
    if value is None:
        return None
    try:
        return coerce(value, response_type)
    except (ValueError, TypeError) as error:
        expected = getattr(response_type, "__name__", response_type)
        raise BadAnswer(
            f"Response type mismatch for request {request_id!r}: expected {expected}, got "
            f"{type(value).__name__}. The question is still open, so answer it again. ({error})"
        ) from error


def accept(
    history: History, codec: Codec, responses: Mapping[str, Any], shown: str | None = None
) -> list[Entry]:
    """The entries for new answers. A repeat gives none; anything wrong refuses them all."""
    pending = {question.request_id: question for question in history.pending()}
    entries = []
    for request_id, value in responses.items():
        question = pending.get(request_id)
        if question is None or shown not in (None, question.key):
            _check_repeat(history, request_id, value, shown)
        elif question.overdue:
            raise BadAnswer(f"The deadline for answering {request_id!r} has passed.")
        else:
            entries.append(_entry(question, value, codec))
    return entries


def _entry(question: Question, value: Any, codec: Codec) -> Entry:
    request_id, response_type = question.request_id, question.response_type()
    if value is None:
        logger.warning("The answer to request %r is None, and is returned as None.", request_id)
    value = checked(request_id, value, response_type)
    stored, _ = codec.encode(value, f"The answer to {request_id!r}", adapter_for(response_type))
    # Where this process lacks the type, the run checks the answer when it reads it.
    meta = {"checked": response_type is not Any}
    return Entry(kinds.ANSWER, question.key, stored, meta, checkpoint=True)


def is_repeat(question: Question, value: Any) -> bool:
    if question.answer is None:
        return False
    response_type = question.response_type()
    try:
        given = checked(question.request_id, value, response_type)
    except BadAnswer:
        return False
    opaque: list[Any] = []
    kept = peek(question.answer.value, adapter_for(response_type))
    return digest(given, opaque) == digest(kept) and (not opaque or given == kept)


def _check_repeat(history: History, request_id: str, value: Any, shown: str | None) -> None:
    asked = [
        question
        for question in history.questions.values()
        if question.request_id == request_id and shown in (None, question.key)
    ]
    if asked and asked[-1].answer:
        if is_repeat(asked[-1], value):
            return
        raise BadAnswer(f"The request {request_id!r} is already answered, and an answer is final.")
    waiting = sorted(question.request_id for question in history.pending())
    remedy = f"Answer one of {waiting}." if waiting else "The run has no pending requests."
    raise BadAnswer(f"{request_id!r} is not a pending request. {remedy}")


def undelivered(history: History, inbox: list[Entry]) -> list[Entry]:
    """The answers in a run's inbox that its journal has not seen."""
    return [
        entry
        for entry in inbox
        if (question := history.questions[entry.key]).answer is None
        and not question.expired
        and entry.at != question.rejected_at
    ]
