"""A worker with one streaming agent, in the framework that this environment has. Its refunds go to `outside`."""

import asyncio
import importlib.util
import sys

import httpx

from pausepoint import Worker
from support.refund_story import Kit, agent_of


def streaming_loop(kit):
    if importlib.util.find_spec("langgraph"):
        from support.langgraph_loops import langgraph_loop

        return langgraph_loop(kit, how="astream", has_async_tool=False)
    from support.openai_agents_loops import openai_agents_loop

    return openai_agents_loop(kit, how="run_streamed", tool="plain")


async def main(name, model_url, outside_url):
    def refund(order, note):
        text = f"Refunded {order} {note}"
        httpx.post(f"{outside_url}/hit/{text}", verify=False)
        return text

    await Worker([agent_of(name, streaming_loop(Kit.pausable(model_url, refund)))]).run()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
