"""Workflows that know nothing of loans, as a host project's would."""

from orchestration import Destination, Invalid, Receipt, compensating, effect, step, workflow

calls = []
broken = set()


@step
async def gather(name: str) -> str:
    calls.append("gather")
    return f"facts about {name}"


@step
async def write(facts: str) -> str:
    calls.append("write")
    if "write" in broken:
        raise RuntimeError("The <disk> is full")
    return facts.upper()


@workflow(name="console.report", versions={"prompt": "p7"})
async def report(name: str) -> str:
    return await write(await gather(name))


@workflow(name="console.survey")
async def survey(name: str, ctx) -> str:
    await gather(name)
    return await ctx.request_info({"ask": "Which room?"}, str, request_id="room")


@workflow(name="console.survey", version=2)
async def shorter_survey(name: str) -> str:
    return await gather(name)


@shorter_survey.migration(from_version=1)
def keep_everything(migration):
    pass


async def give_back(done, key) -> Receipt:
    raise Invalid("The room cannot be given back")


@effect(key=lambda room: f"room:{room}", destination=Destination("rooms"), compensate=give_back)
async def reserve(room: str, key) -> Receipt:
    if "reserve" in broken:
        raise ConnectionResetError
    return Receipt(f"R-{room}")


@workflow(name="console.reserve")
async def reservation(room: str) -> str:
    return (await reserve(room)).id


@workflow(name="console.regret")
async def regret(room: str) -> None:
    async with compensating() as undoable:
        await undoable.do(reserve, room)
        raise Invalid("No catering")
