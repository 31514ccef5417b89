import { once } from "node:events";
import { createServer, request } from "node:http";
import { afterAll, describe, expect, test } from "vitest";
import { ambiguityOf } from "../protocol/index.ts";
import { maybePerformed, notPerformed } from "../support/errors.ts";
import { encodeFailure } from "./failure.ts";
import { judgeFailure } from "./outcome.ts";

async function listening(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

const { server, url } = await listening(({ url: path, socket }, response) => {
  if (path === "/reset") socket.resetAndDestroy();
  if (path === "/close") socket.end();
  if (path === "/half") response.writeHead(200, { "content-length": 9 }).write("a", () => socket.destroy());
});
afterAll(() => server.close().closeAllConnections());

const thrownBy = (work) => work.then(() => expect.unreachable()).catch((error) => error);
const withFields = (message, fields) => Object.assign(new Error(message), fields);

describe("an error is no proof either way", () => {
  test.for([
    ["a reset", () => fetch(`${url}/reset`), /connection/],
    ["a close", () => fetch(`${url}/close`), /connection/],
    ["half an answer", async () => (await fetch(`${url}/half`)).text(), /connection/],
    ["a reset under node:http", () => once(request(`${url}/reset`).end(), "response"), /connection/],
    ["a time-out", () => fetch(url, { signal: AbortSignal.timeout(1) }), /timed out/],
    ["an abort", () => fetch(url, { signal: AbortSignal.abort() }), /aborted/],
  ])("after %s, also wrapped and as it is stored", async ([, send, cause]) => {
    const error = await thrownBy(send());
    const wrapped = new AggregateError([new Error("No payment", { cause: error })]);
    expect(judgeFailure(error).maybePerformed).toMatch(cause);
    expect(judgeFailure(wrapped).maybePerformed).toMatch(cause);
    expect(ambiguityOf(JSON.parse(encodeFailure(wrapped)))).toMatch(cause);
  });

  test.for([
    withFields("No", { status: 502 }),
    withFields("No", { statusCode: 504 }),
    withFields("No", { response: new Response(null, { status: 504 }) }),
    withFields("MCP error", { code: -32001 }),
    new Error("MCP error -32000: Connection closed"),
    new Error("HTTP 502"),
    new Error("The bank answered 504"),
    new Error("Query read timeout"),
    new Error("timeout of 3000ms exceeded"),
    new Error("Connection terminated unexpectedly"),
    "timed out",
    new Error("No payment", { cause: maybePerformed(new Error("Code 17")) }),
  ])("if it is %s", (error) => expect(judgeFailure(error).maybePerformed).toBeDefined());
});

describe("an error is a plain refusal", () => {
  test.for([
    new Error("No such order"),
    new Error("Order 502 is not ours"),
    new Error("timeout must be a number"),
    withFields("Your session timed out", { status: 401 }),
    withFields("Unavailable", { status: 503 }),
    withFields("connect ETIMEDOUT", { code: "ETIMEDOUT", syscall: "connect" }),
    withFields("Declined", { status: Object.create(null) }),
    null,
    undefined,
  ])("if it is %s", (error) => expect(judgeFailure(error)).toEqual({}));

  test("if nothing was listening", async () => {
    const gone = await listening(() => {});
    await once(gone.server.close(), "close");
    expect(judgeFailure(await thrownBy(fetch(gone.url)))).toEqual({});
  });

  test("if its author says so", () => {
    expect(judgeFailure(notPerformed(new Error("It timed out in our own queue")))).toEqual({ notPerformed: true });
  });
});
