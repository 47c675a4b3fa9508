"""Call a pydantic-ai agent from a workflow, then use that workflow as an agent itself.

Run it with `python examples/agent_integration.py`. ADVICE_MODEL names a model, such as
openai:gpt-5; by default pydantic-ai's test model answers.
"""

import asyncio
import os
from typing import Any

from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel

from orchestration import ContextProvider, RunContext, SessionContext, step, workflow

adviser = Agent(
    os.environ.get("ADVICE_MODEL") or TestModel(custom_output_text="Take a lavalier microphone."),
    instructions="Suggest equipment to borrow, in one sentence.",
)


class HouseRules(ContextProvider):
    async def before_run(self, *, context: SessionContext, **_: Any) -> None:
        context.extend_instructions(self.source_id, "Drones are not lent.")


@step
async def suggest(need: str, rules: list[str]) -> str:
    """As a step, the model is asked once, however often the run resumes."""
    print("Asking the model")
    return (await adviser.run(need, instructions=rules)).output


@workflow(description="Suggests equipment, once the desk has agreed.")
async def advise(need: str, ctx: RunContext) -> str:
    rules = ctx.session_context.instructions if ctx.session_context else []
    suggestion = await suggest(need, rules)
    agreed = await ctx.request_info(suggestion, bool, request_id="desk")
    return suggestion if agreed else "Please come to the desk."


async def main() -> None:
    agent = advise.build().as_agent("Adviser", context_providers=[HouseRules()])
    await agent.run("I am recording an interview.")
    print("For the desk:", agent.pending_requests["desk"].data)
    response = await agent.run(responses={"desk": True})
    print(f"{agent.name}: {response.text}")


if __name__ == "__main__":
    asyncio.run(main())
