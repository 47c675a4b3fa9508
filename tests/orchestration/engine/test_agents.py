import asyncio

from orchestration import (
    ContextProvider,
    FunctionalWorkflowAgent,
    InMemoryCheckpointStorage,
    step,
    workflow,
)


@workflow(description="Shouts.")
async def shout(text: str) -> str:
    return text.upper()


@workflow
async def confirms(text: str, ctx) -> str:
    return text if await ctx.request_info({"text": text}, bool, request_id="ok") else "no"


async def test_an_agent_takes_its_workflows_name_and_answers_with_text():
    agent, renamed = shout.build().as_agent(), shout.build().as_agent(name="A", description="B")
    assert isinstance(agent, FunctionalWorkflowAgent)
    assert (agent.name, agent.description) == ("shout", "Shouts.")
    assert (renamed.name, renamed.description) == ("A", "B")
    assert (await agent.run("hello")).text == "HELLO"


async def test_an_agent_streams():
    stream = shout.build().as_agent().run("hello", stream=True)
    assert [update.text async for update in stream] == ["HELLO"]
    assert (await stream.get_final_response()).text == "HELLO"


async def test_an_agent_shows_its_pending_requests_and_resumes_from_a_checkpoint():
    storage = InMemoryCheckpointStorage()
    agent = confirms.build(checkpoint_storage=storage).as_agent()
    (request,) = (await agent.run("go")).user_input_requests
    assert request.function_call.arguments == {"request_id": "ok", "data": {"text": "go"}}
    assert list(agent.pending_requests) == ["ok"]

    latest = await storage.get_latest(workflow_name="confirms")
    other = confirms.build(checkpoint_storage=storage).as_agent()
    response = await other.run(checkpoint_id=latest.checkpoint_id, responses={"ok": True})
    assert (response.text, other.pending_requests) == ("go", {})


async def test_context_providers_supply_each_call_and_remember_by_session():
    class Memory(ContextProvider):
        async def before_run(self, *, context, state, **_):
            context.extend_instructions(self.source_id, state.get("said", []))

        async def after_run(self, *, context, state, **_):
            state["said"] = [context.response.text]

    @workflow
    async def recalls(text: str, ctx) -> str:
        return " ".join([*ctx.session_context.instructions, text])

    agent = recalls.build().as_agent(context_providers=[Memory()])
    assert [(await agent.run(text)).text for text in "ab"] == ["a", "a b"]
    assert (await agent.run("c", session=agent.create_session())).text == "c"


async def test_agents_compose_and_a_step_keeps_their_answers():
    calls, shouter = [], shout.build().as_agent()

    @step(replay_key=lambda agent, text: f"{agent.name}:{text}")
    async def consult(agent, text: str) -> str:
        calls.append(text)
        return (await agent.run(text)).text

    @workflow
    async def panel(ctx) -> list[str]:
        said = await asyncio.gather(consult(shouter, "a"), consult(shouter, "b"))
        return [*said, (await confirms.build().as_agent().run("c")).text]

    flow = panel.build(checkpoint_storage=InMemoryCheckpointStorage())
    await flow.run()
    assert (await flow.run(responses={"ok": True})).get_outputs() == [["A", "B", "c"]]
    assert calls == ["a", "b"]
