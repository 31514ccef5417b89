from dataclasses import dataclass

import httpx
from agents import Agent, OpenAIProvider, RunConfig, RunContextWrapper, Runner, function_tool
from openai import AsyncOpenAI

from .refund_story import QUESTION


@dataclass
class Shop:
    refund: object


def openai_agents_loop(kit, *, how, tool, hands_off=False):
    """`how` names the runner's method, and `tool` is "plain", "async" or "context"."""

    @kit.effect
    async def refund(shop: RunContextWrapper[Shop], order: str, note: str) -> str:
        """Refunds an order."""
        return shop.context.refund(order, note)

    client = AsyncOpenAI(base_url=kit.url, api_key="none", http_client=kit.http(httpx.AsyncClient))
    tools = [function_tool(refund if tool == "context" else kit.tool(tool == "async"))]
    first = Agent(name="refunds", instructions="Refund orders.", model="stand-in", tools=tools)
    if hands_off:
        first = Agent(name="triage", instructions="Hand over.", model="stand-in", handoffs=[first])
    options = {
        "context": Shop(kit.refund),
        "run_config": RunConfig(model_provider=OpenAIProvider(openai_client=client)),
    }

    async def run(emit):
        return (await Runner.run(first, QUESTION, **options)).final_output

    def run_sync(emit):
        return Runner.run_sync(first, QUESTION, **options).final_output

    async def run_streamed(emit):
        result = Runner.run_streamed(first, QUESTION, **options)
        async for event in result.stream_events():
            if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                emit(event.data.delta)
        return result.final_output

    return {"run": run, "run_sync": run_sync, "run_streamed": run_streamed}[how]
