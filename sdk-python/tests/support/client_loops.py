"""Tool loops on the providers' own clients."""

import asyncio
import json

from .refund_story import QUESTION

_PARAMETERS = {"type": "object", "properties": {"order": {"type": "string"}, "note": {"type": "string"}}}


def openai_loop(kit, *, is_async, stream, **options):
    import openai

    http = kit.http(openai.DefaultAsyncHttpxClient if is_async else openai.DefaultHttpxClient)
    client = (openai.AsyncOpenAI if is_async else openai.OpenAI)(
        base_url=kit.url, api_key="none", http_client=http, **options
    )
    completions, refund = client.chat.completions, kit.tool(is_async)
    asked = {
        "model": "stand-in",
        "tools": [{"type": "function", "function": {"name": "refund", "parameters": _PARAMETERS, "strict": True}}],
    }

    def answered(message, results):
        calls = [
            {"id": call.id, "type": "function", "function": {"name": "refund", "arguments": call.function.arguments}}
            for call in message.tool_calls
        ]
        told = [
            {"role": "tool", "tool_call_id": call["id"], "content": text}
            for call, text in zip(calls, results, strict=True)
        ]
        return [{"role": "assistant", "content": message.content, "tool_calls": calls}, *told]

    def inputs_of(message):
        return [json.loads(call.function.arguments) for call in message.tool_calls]

    async def ask(messages, emit):
        if not stream:
            return await completions.create(messages=messages, **asked)
        async with completions.stream(messages=messages, **asked) as events:
            async for event in events:
                if event.type == "content.delta":
                    emit(event.delta)
            return await events.get_final_completion()

    def plain_ask(messages, emit):
        if not stream:
            return completions.create(messages=messages, **asked)
        with completions.stream(messages=messages, **asked) as events:
            for event in events:
                if event.type == "content.delta":
                    emit(event.delta)
            return events.get_final_completion()

    async def converse(emit):
        messages = [{"role": "user", "content": QUESTION}]
        while (message := (await ask(messages, emit)).choices[0].message).tool_calls:
            messages += answered(message, await asyncio.gather(*(refund(**each) for each in inputs_of(message))))
        return message.content

    def plain_converse(emit):
        messages = [{"role": "user", "content": QUESTION}]
        while (message := plain_ask(messages, emit).choices[0].message).tool_calls:
            messages += answered(message, [refund(**each) for each in inputs_of(message)])
        return message.content

    return converse if is_async else plain_converse


def anthropic_loop(kit, *, is_async, stream, **options):
    """When it streams, it uses each tool as soon as the call has come in."""
    import anthropic

    http = kit.http(anthropic.DefaultAsyncHttpxClient if is_async else anthropic.DefaultHttpxClient)
    client = (anthropic.AsyncAnthropic if is_async else anthropic.Anthropic)(
        base_url=kit.url.removesuffix("/v1"), api_key="none", http_client=http, **options
    )
    refund = kit.tool(is_async)
    asked = {"model": "stand-in", "max_tokens": 100, "tools": [{"name": "refund", "input_schema": _PARAMETERS}]}

    def answered(message, results):
        told = [{"type": "tool_result", "tool_use_id": id, "content": text} for id, text in results.items()]
        return [{"role": "assistant", "content": message.content}, {"role": "user", "content": told}]

    def is_call(event):
        return event.type == "content_block_stop" and event.content_block.type == "tool_use"

    async def turn(messages, emit):
        if not stream:
            message = await client.messages.create(messages=messages, **asked)
            return message, {part.id: await refund(**part.input) for part in message.content if part.type == "tool_use"}
        results = {}
        async with client.messages.stream(messages=messages, **asked) as events:
            async for event in events:
                if event.type == "text":
                    emit(event.text)
                elif is_call(event):
                    results[event.content_block.id] = await refund(**event.content_block.input)
            return await events.get_final_message(), results

    def plain_turn(messages, emit):
        if not stream:
            message = client.messages.create(messages=messages, **asked)
            return message, {part.id: refund(**part.input) for part in message.content if part.type == "tool_use"}
        results = {}
        with client.messages.stream(messages=messages, **asked) as events:
            for event in events:
                if event.type == "text":
                    emit(event.text)
                elif is_call(event):
                    results[event.content_block.id] = refund(**event.content_block.input)
            return events.get_final_message(), results

    async def converse(emit):
        messages = [{"role": "user", "content": QUESTION}]
        while True:
            message, results = await turn(messages, emit)
            if not results:
                return message.content[0].text
            messages += answered(message, results)

    def plain_converse(emit):
        messages = [{"role": "user", "content": QUESTION}]
        while True:
            message, results = plain_turn(messages, emit)
            if not results:
                return message.content[0].text
            messages += answered(message, results)

    return converse if is_async else plain_converse
