"""The Python twin of pausepoint-worker.ts. A step is one call of the function, which ends with `continue_with`."""

import asyncio
import json
import os
from urllib.parse import urlsplit

from pausepoint import Context, Worker, agent, call, effect

_idle_connections: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []


@effect
async def append(run: str, step: int) -> None:
    """Uses the standard library's sockets, as the twin does. With httpx, the benchmark would mostly measure httpx."""
    if not _idle_connections:
        ledger = urlsplit(os.environ["LEDGER_URL"])
        _idle_connections.append(await asyncio.open_connection(ledger.hostname, ledger.port))
    reader, writer = _idle_connections.pop()
    body = json.dumps({"run": run, "step": step})
    writer.write(f"POST / HTTP/1.1\r\nHost: ledger\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
    await reader.readuntil(b"\r\n\r\n")
    _idle_connections.append((reader, writer))


@call
async def think() -> None:
    await asyncio.sleep(60)


@agent("effect")
async def one_effect(given: object, ctx: Context) -> object:
    step = given if isinstance(given, int) else 0
    await append(ctx.run_id, step)
    return ctx.continue_with(step + 1)


@agent("long-call")
async def long_call(_: object, ctx: Context) -> object:
    await think()
    return ctx.continue_with(None)


async def main() -> None:
    async with Worker([one_effect, long_call], concurrency=1000):
        print("ready")
        await asyncio.Event().wait()


asyncio.run(main())
