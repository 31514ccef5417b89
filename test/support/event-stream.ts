import { createParser } from "eventsource-parser";

/** Reads server-sent events into `received` until `close`. */
export async function listen({ url, token }, path: string, headers = {}) {
  const closing = new AbortController();
  const response = await fetch(`${url}/api/v1${path}`, {
    headers: { authorization: `Bearer ${token}`, ...headers },
    signal: closing.signal,
  });
  const received = [];
  const parser = createParser({ onEvent: ({ id, data }) => received.push({ ...JSON.parse(data), streamId: id }) });
  const ended = response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }))
    .catch(() => {});
  return { received, ended, close: () => closing.abort() };
}
