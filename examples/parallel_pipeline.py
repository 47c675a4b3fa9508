"""Fan out with `asyncio.gather`, retry one branch alone, and merge in one place.

Run it with `python examples/parallel_pipeline.py`.
"""

import asyncio
from dataclasses import dataclass

from orchestration import Retry, Unavailable, step, workflow

PRICES = {"Northlight": 940, "Kitbarn": 905, "Lensworks": 880}
DELIVERY = {"Northlight": 0, "Kitbarn": 15, "Lensworks": 60}
busy = {"Kitbarn"}


@dataclass
class Offer:
    supplier: str
    total: int


@step(retry=Retry(attempts=3, backoff=0.05), timeout=5)
async def ask_price(supplier: str, model: str) -> int:
    print(f"Asking {supplier} about the {model}")
    await asyncio.sleep(0.05)
    if supplier in busy:
        busy.remove(supplier)
        raise Unavailable(f"{supplier} is busy")
    return PRICES[supplier]


@step
def add_delivery(supplier: str, price: int) -> Offer:
    """A plain def runs on a thread, so it may block."""
    return Offer(supplier, price + DELIVERY[supplier])


async def get_offer(supplier: str, model: str) -> Offer:
    return await add_delivery(supplier, await ask_price(supplier, model))


@workflow
async def compare_offers(model: str) -> str:
    offers = await asyncio.gather(*(get_offer(supplier, model) for supplier in PRICES))
    best = min(offers, key=lambda offer: offer.total)
    return f"{best.supplier} is the cheapest of {len(offers)}, at {best.total}"


async def main() -> None:
    print((await compare_offers.build().run("EOS 90D")).text)


if __name__ == "__main__":
    asyncio.run(main())
