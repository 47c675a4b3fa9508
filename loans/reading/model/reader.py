"""Asks a language model for a draft, within limits on time, calls and tokens."""

import asyncio
import hashlib
import json
import logging
from datetime import datetime, timedelta
from pathlib import Path

import pydantic_ai
from pydantic_ai import Agent, ModelRetry, NativeOutput, RunContext, UsageLimits

from loans.reading.catalogue import Catalogue
from loans.reading.config import ModelConfig
from loans.reading.model import tools
from loans.reading.model.providers import connect
from loans.reading.schema import Draft, Question, Reading
from loans.reading.validation import check_item

# The banner comes with a daily call to its makers, to check for updates.
pydantic_ai.BANNER_ENABLED = False

logger = logging.getLogger(__name__)

INSTRUCTIONS = (Path(__file__).parent / "instructions.txt").read_text("utf-8")
PROMPT_VERSION = hashlib.sha256(INSTRUCTIONS.encode()).hexdigest()[:12]
MOST_TOKENS_PER_REPLY = 4_000


async def read_with_model(
    config: ModelConfig, text: str, catalogue: Catalogue, now: datetime, earlier: Reading | None
) -> Reading | None:
    """A draft for the validator, or None if the model gave none that can be used."""
    try:
        async with asyncio.timeout(config.timeout), connect(config) as model:
            result = await _agent(config).run(
                _message(text, catalogue, now, earlier),
                model=model,
                deps=tools.Desk(catalogue, now),
                model_settings={"max_tokens": min(MOST_TOKENS_PER_REPLY, config.max_tokens)},
                usage_limits=UsageLimits(
                    request_limit=config.max_calls,
                    tool_calls_limit=4 * config.max_calls,
                    total_tokens_limit=config.max_tokens,
                ),
            )
    # Whatever a provider or its SDK does, the request is still read. The error's text may quote
    # the request or the key, so it stays out of the log.
    except Exception as error:
        status = getattr(error, "status_code", "")
        logger.warning("%s gave no reading: %s %s", config.name, type(error).__name__, status)
        return None
    versions = {
        "reader": f"pydantic-ai {pydantic_ai.__version__}",
        "model": config.name,
        "prompt": PROMPT_VERSION,
        "tools": tools.VERSION,
    }
    return Reading(**dict(result.output), reader="model", versions=versions)


def _agent(config: ModelConfig) -> Agent[tools.Desk, Draft]:
    agent: Agent[tools.Desk, Draft] = Agent(
        # Local servers enforce a schema only as the response format; Anthropic's take it as a tool.
        output_type=Draft if config.provider == "anthropic" else NativeOutput(Draft, strict=True),
        instructions=INSTRUCTIONS,
        deps_type=tools.Desk,
        tools=[tools.search_catalogue, tools.check_availability],
        retries=config.retries,
    )
    agent.output_validator(_usable)
    return agent


def _usable(context: RunContext[tools.Desk], draft: Draft) -> Draft:
    """Sends back what the model could put right. The validator still checks what passes."""
    for item in draft.items:
        if isinstance(check_item(item, context.deps.catalogue), Question):
            raise ModelRetry(
                f"{item.model_dump_json()} cannot be lent. Use a model or tag from the catalogue "
                'and a count of at least 1, or leave it out and put "items" in "ask".'
            )
    if not (draft.items or draft.start_date or draft.end_date or draft.ask):
        raise ModelRetry('The draft is empty. Fill it in, or list what is missing in "ask".')
    return draft


def _message(text: str, catalogue: Catalogue, now: datetime, earlier: Reading | None) -> str:
    days = [now + timedelta(ahead) for ahead in range(15)]
    message: dict[str, object] = {
        "now": f"{now:%A %Y-%m-%d %H:%M}",
        "calendar": ", ".join(f"{day:%a %Y-%m-%d}" for day in days),
        "candidates": tools.candidates(text, catalogue),
        "request": text,
    }
    if earlier:
        message["earlier"] = earlier.model_dump(mode="json", include={*Draft.model_fields, "days"})
    return json.dumps(message, ensure_ascii=False)
