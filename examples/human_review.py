"""Pause for a person's typed answer, and go round again until they accept.

Run it with `python examples/human_review.py`.
"""

import asyncio

from pydantic import BaseModel

from orchestration import RunContext, step, workflow


class Review(BaseModel):
    accepted: bool
    add: str = ""


@step
async def write_notice(topic: str, additions: list[str]) -> str:
    print("Writing")
    return " ".join([f"The desk is closed for {topic}.", *additions])


@workflow
async def publish_notice(topic: str, ctx: RunContext) -> str:
    additions: list[str] = []
    while True:
        notice = await write_notice(topic, additions)
        review = await ctx.request_info(notice, Review, request_id="review")
        if review.accepted:
            return f"Published: {notice}"
        additions.append(review.add)


async def main() -> None:
    answers = iter([{"accepted": False, "add": "It reopens on Monday."}, {"accepted": True}])
    flow = publish_notice.build()
    result = await flow.run("stocktaking")
    while questions := result.get_request_info_events():
        print("To review:", questions[0].data)
        result = await flow.run(responses={questions[0].request_id: next(answers)})
    print(result.text)


if __name__ == "__main__":
    asyncio.run(main())
