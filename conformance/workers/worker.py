"""The Python SDK's worker for the conformance suite. ../README.md states what it must do.

With --threads, the agent and its operations are plain functions. Then there are no parallel branches, and a pause
cannot abort a call.
"""

import asyncio
import inspect
import os
import sys

import httpx

from pausepoint import (
    Happened,
    Retry,
    Usage,
    Worker,
    agent,
    call,
    current_effect,
    effect,
    maybe_performed,
    not_performed,
)

IN_THREADS = "--threads" in sys.argv
AGENT, OUTSIDE, VERSION, BUILD, CONCURRENCY = (
    os.environ[f"CONFORMANCE_{name}"] for name in ("AGENT", "OUTSIDE", "VERSION", "BUILD", "CONCURRENCY")
)

# The outside speaks plain HTTP, so there are no certificates to load.
client_options = {"base_url": OUTSIDE, "timeout": None, "trust_env": False, "verify": False}
blocking_client = httpx.Client(**client_options)
client = blocking_client if IN_THREADS else httpx.AsyncClient(**client_options)


async def value_of(returned):
    """Lets one interpreter serve both modes. In a thread nothing is awaitable, so its coroutines never suspend."""
    return await returned if inspect.isawaitable(returned) else returned


def in_this_mode(function):
    if not IN_THREADS:
        return function

    def plain(*args, **kwargs):
        try:
            function(*args, **kwargs).send(None)
        except StopIteration as end:
            return end.value
        raise RuntimeError("A plain function cannot wait for the event loop")

    plain.__signature__ = inspect.signature(function)
    return plain


async def ask(method, path):
    try:
        response = await value_of(client.request(method, path, headers={"connection": "close"}))
    except httpx.TransportError:
        raise maybe_performed(RuntimeError("no answer")) from None
    if response.is_error:
        raise not_performed(RuntimeError("refused"))
    return response.json()


def operate(operation, ctx):
    name = operation["name"]
    is_effect = operation["do"] == "effect"

    @in_this_mode
    async def perform(args):
        if "emits" in operation:
            ctx.emit(operation["emits"])
        if is_effect:
            answer = await ask("POST", f"/do/{name}?key={current_effect().idempotency_key}")
        else:
            answer = await ask("GET", f"/do/{name}")
        return operation.get("gives", answer)

    @in_this_mode
    async def look_up(idempotency_key, args):
        return Happened("reconciled") if await ask("GET", f"/seen/{name}?key={idempotency_key}") else False

    options = {"name": name}
    if used := operation.get("usage"):
        usage = Usage(input_tokens=used["inputTokens"], output_tokens=used["outputTokens"], cost_usd=used["costUsd"])
        options["usage"] = lambda _: usage
    if is_effect:
        reconcile = look_up if operation.get("reconcile") else None
        wrap = effect(**options, idempotent=operation.get("idempotent", False), reconcile=reconcile)
    else:
        wrap = call(**options)
    return wrap(perform)(operation.get("args"))


async def obey(instruction, ctx):
    match instruction:
        case {"do": "call" | "effect"}:
            return await value_of(operate(instruction, ctx))
        case {"do": "untracked", "name": name}:
            # In an async agent this blocks the event loop.
            return blocking_client.get(f"/do/{name}", headers={"connection": "close"}).json()
        case {"do": "sleep", "ms": ms}:
            return await value_of(ctx.sleep(ms / 1000))
        case {"do": "receive"}:
            timeout = instruction["ms"] / 1000 if "ms" in instruction else None
            message = await value_of(ctx.receive(timeout=timeout))
            return message and message.body
        case {"do": "child", "script": script}:
            child = await value_of(ctx.spawn(instruction.get("agent", AGENT), script))
            return await value_of(ctx.join(child))
        case {"do": "try", "script": script}:
            try:
                return await interpret(script, ctx)
            except Exception as error:
                return {"name": type(error).__name__, "message": str(error)}
        case {"do": "parallel", "scripts": scripts}:
            finished = []

            async def branch(script):
                finished.append(await interpret(script, ctx))

            await asyncio.gather(*map(branch, scripts))
            return finished
        case {"do": "value", "value": value}:
            return value
        case {"do": "emit", "value": value}:
            return ctx.emit(value)
        case {"do": "progress", "value": value}:
            return ctx.progress(**value)
        case {"do": "context"}:
            return {"runId": ctx.run_id, "isDrill": ctx.is_drill}
        case {"do": "fail", "message": message}:
            raise RuntimeError(message)


async def interpret(script, ctx):
    return [await obey(instruction, ctx) for instruction in script if instruction.get("build", BUILD) == BUILD]


def cannot_migrate(script):
    raise RuntimeError("cannot migrate")


version = int(VERSION)
migrations = {2: lambda script: [{"do": "value", "value": "migrated"}, *script], 3: cannot_migrate}


@agent(
    AGENT,
    version=version,
    migrate={to: migration for to, migration in migrations.items() if to <= version},
    replays=[1] if version > 1 else [],
    secrets=["password"],
    retry=Retry(attempts=2, backoff=0.01),
    drill_input=[{"do": "effect", "name": "drill"}, {"do": "sleep", "ms": 300}, {"do": "context"}],
)
@in_this_mode
async def scripted(script, ctx):
    values = await interpret(script, ctx)
    return ctx.continue_with(script[-1]["script"]) if script and script[-1]["do"] == "continue" else values


asyncio.run(Worker([scripted], build=BUILD, concurrency=int(CONCURRENCY)).run())
