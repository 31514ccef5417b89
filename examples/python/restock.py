"""The demo's Python agent. It asks a model how much of each product will sell, and orders that from a supplier.

PAUSEPOINT_URL=… PAUSEPOINT_TOKEN=… RECEIVER_URL=… python3 examples/python/restock.py
"""

import asyncio
import os
import sys
from dataclasses import dataclass

import httpx

from pausepoint import Context, Usage, Worker, agent, call, current_effect, effect


@dataclass
class Shelves:
    products: int
    pace: float = 1
    """Multiplies every duration."""


@dataclass
class Forecast:
    units: int
    input_tokens: int
    output_tokens: int

    def usage(self) -> Usage:
        return Usage(input_tokens=self.input_tokens, output_tokens=self.output_tokens)


@call(name="Forecast the demand", model="stand-in-small", usage=Forecast.usage)
async def forecast(product: str, pace: float) -> Forecast:
    """A pause cancels it, and a resume asks again."""
    await asyncio.sleep(1.5 * pace)  # Stands in for a model.
    return Forecast(units=10 + sum(product.encode()) % 40, input_tokens=1500, output_tokens=24)


@effect(name="Order from the supplier", idempotent=True)
async def order(product: str, units: int, run_id: str, pace: float) -> int:
    """A pause lets it finish. If its worker dies, it is sent again under the same key, which the supplier knows."""
    posting = {"account": "supplier", "ref": product, "runId": run_id, "body": {"units": units}, "delayMs": 600 * pace}
    async with httpx.AsyncClient(base_url=os.environ["RECEIVER_URL"], timeout=30) as supplier:
        answer = await supplier.post("/ledger", json={**posting, "idempotencyKey": current_effect().idempotency_key})
    return answer.raise_for_status().json()["id"]


@agent(drill_input=Shelves(products=4, pace=0.5))
async def restock(shelves: Shelves, ctx: Context) -> dict[str, int]:
    units = 0
    for done in range(shelves.products):
        product = f"SKU-{101 + done}"
        ctx.progress(done=done, total=shelves.products, note=f"Restocking {product}")
        demand = await forecast(product, shelves.pace)
        await order(product, demand.units, ctx.run_id, shelves.pace)
        units += demand.units
        await ctx.sleep(shelves.pace)
    return {"orders": shelves.products, "units": units}


if __name__ == "__main__":
    if not os.environ.get("RECEIVER_URL"):
        sys.exit("Set RECEIVER_URL to the address that the receiver printed.")
    asyncio.run(Worker([restock], name=os.environ.get("WORKER_NAME") or None).run())
