"""Any workflow, interrupted anywhere, ends as it would have, and repeats no recorded step."""

import asyncio
from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from orchestration import (
    CheckpointError,
    DatabaseCheckpointStorage,
    InMemoryCheckpointStorage,
    Invalid,
    Retry,
    Unavailable,
    get_run_context,
    step,
    workflow,
)

LEAVES = st.sampled_from(
    ["step", "same", "ask", "twin", "refused", "flaky", "fatal", "state", "race"]
)
COMBINING = st.sampled_from(["sequence", "gather", "group", "branch", "loop", "outer", "nested"])
PROGRAMS = st.recursive(
    LEAVES,
    lambda parts: st.tuples(COMBINING, st.lists(parts, min_size=2, max_size=3)),
    max_leaves=9,
)


class World:
    """What outlives a crash: which steps ran, and which of them the store had recorded."""

    def __init__(self, random, crashes=()):
        self.random, self.crashes = random, list(crashes)
        self.ran, self.recorded = Counter(), set()
        self.dead, self.task, self.failures = False, None, 0

    async def tick(self):
        """Shuffles the branches, and is where a crash may strike."""
        for _ in range(self.random.randrange(3)):
            await asyncio.sleep(0)
        if self.crashes and not self.dead:
            self.crashes[0] -= 1
            if self.crashes[0] < 0:
                self.crashes.pop(0)
                self.dead = True
                self.task.cancel()

    async def work(self, name):
        assert name not in self.recorded, f"{name} ran again after it was recorded"
        self.ran[name] += 1
        await self.tick()
        return name

    def mortal(self, store):
        """Like a killed process, a dead world writes nothing more."""
        save = store.save

        async def save_while_alive(checkpoint):
            if self.dead:
                raise OSError("The process is dead.")
            saved = await asyncio.shield(asyncio.ensure_future(noting(checkpoint)))
            await self.tick()
            return saved

        async def noting(checkpoint):
            saved = await save(checkpoint)
            steps = (e for e in checkpoint.entries if e.kind == "step" and e.step == "does")
            self.recorded |= {entry.value.split('"')[3] for entry in steps}
            return saved

        store.save = save_while_alive
        return store


def compile_program(program, world, durability):
    @step
    async def does(path: str) -> str:
        return await world.work(path)

    @step
    async def same() -> str:
        await world.tick()
        return "same"

    @step
    async def refused(path: str) -> str:
        await world.tick()
        raise Invalid(path)

    @step(retry=Retry(2, backoff=0))
    async def flaky(path: str) -> str:
        await world.work(path)
        if world.ran[path] == 1:
            raise Unavailable
        return path

    @step
    async def fatal(path: str) -> str:
        """Ends the run, which is then resumed."""
        return await flaky.__wrapped__(path)

    @step
    async def endless(path: str) -> None:
        await asyncio.Event().wait()

    @step
    async def outer(parts, path: str) -> list:
        return await sequence(parts, path)

    @workflow
    async def nested(message) -> list:
        return await sequence(*message)

    async def sequence(parts, path):
        return [await run(part, f"{path}.{index}") for index, part in enumerate(parts)]

    async def run(node, path):
        ctx = get_run_context()
        await world.tick()
        match node:
            case "step":
                return await does(path)
            case "same":
                return await same()
            case "flaky":
                return await flaky(path)
            case "ask":
                return await ctx.request_info(path, str)
            case "fatal":
                return await fatal(path)
            case "twin":
                return await ctx.request_info("Agreed?", str, request_id="again")
            case "refused":
                try:
                    return await refused(path)
                except Invalid as error:
                    return f"refused {error}"
            case "state":
                ctx.set_state(path, ctx.get_state(path, 0) + 1)
                return [await does(path), ctx.get_state(path)]
            case "race":
                tasks = [asyncio.create_task(call(path)) for call in (endless, does)]
                (won,), (lost,) = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                lost.cancel()
                return won.result()
            case "sequence", parts:
                return await sequence(parts, path)
            case "gather", parts:
                return await asyncio.gather(*(run(p, f"{path}.{i}") for i, p in enumerate(parts)))
            case "group", parts:
                async with asyncio.TaskGroup() as group:
                    tasks = [group.create_task(run(p, f"{path}.{i}")) for i, p in enumerate(parts)]
                return [task.result() for task in tasks]
            case "branch", [test, *choices]:
                chosen = len(str(await run(test, f"{path}?"))) % len(choices)
                return await run(choices[chosen], f"{path}.{chosen}")
            case "loop", parts:
                return await sequence([parts[0]] * len(parts), path)
            case "outer", parts:
                return await outer(parts, path)
            case "nested", parts:
                return await nested((parts, path))

    @workflow(durability=durability)
    async def generated():
        return [await run(program, "p")]

    return generated


async def drive(program, world, store, durability="sync"):
    """Each call uses a new instance, and answers some of the open questions."""
    flow, store = compile_program(program, world, durability), world.mortal(store)
    checkpoint_id = responses = None
    while True:
        built = flow.build(checkpoint_storage=store)
        world.dead = False
        world.task = asyncio.create_task(
            built.run(checkpoint_id=checkpoint_id, responses=responses)
        )
        result = responses = None
        try:
            result = await world.task
        except* (asyncio.CancelledError, CheckpointError):
            assert world.dead
        except* Unavailable:
            world.failures += 1
            assert world.failures < 100
        await asyncio.gather(
            *asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True
        )
        with suppress(LookupError):
            checkpoint_id = (await store.history(built.run_id))[-1].checkpoint_id
        if result is None:
            continue
        if asked := result.get_request_info_events():
            some = world.random.sample(asked, world.random.randint(1, len(asked)))
            responses = {event.request_id: f"yes to {event.data}" for event in some}
        else:
            return result.get_outputs()


@pytest.mark.parametrize(
    ("store", "examples"), [(InMemoryCheckpointStorage, 120), (DatabaseCheckpointStorage, 20)]
)
def test_an_interrupted_run_ends_like_an_uninterrupted_one(store, examples, request):
    if store is DatabaseCheckpointStorage:
        request.getfixturevalue("database")

    @settings(max_examples=examples, suppress_health_check=list(HealthCheck))
    @given(
        PROGRAMS,
        st.lists(st.integers(0, 12), min_size=1, max_size=5),
        st.sampled_from(["sync", "async", "exit"]),
        st.integers(0, 1000),
    )
    def check(program, crashes, durability, seed):
        calm, stormy = World(Random(0)), World(Random(seed), crashes)
        expected = asyncio.run(drive(program, calm, InMemoryCheckpointStorage()))
        assert asyncio.run(drive(program, stormy, store(), durability)) == expected
        assert stormy.ran.keys() == calm.ran.keys()

    check()
