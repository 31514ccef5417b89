import { once } from "node:events";
import { request } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startServer, type TestServer } from "@/test/support/server";

const mebibyte = 1024 * 1024;
let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.kill());

const headers = (more = {}) => ({
  authorization: `Bearer ${server.token}`,
  "content-type": "application/json",
  ...more,
});
const begin = (path: string, more = {}) =>
  request(`${server.url}/api/v1${path}`, { method: "POST", headers: headers(more) }).on("error", () => {});

test("the first start prints the link that creates the admin", () => {
  expect(server.setupUrl).toMatch(new RegExp(`^${server.url}/setup\\?token=[\\w-]{43}$`));
});

test.each([
  ["malformed JSON", '{"name":', {}, 400, /^body: is not valid JSON/],
  ["bytes that are not UTF-8", Buffer.from([0x22, 0xff, 0x22]), {}, 400, /^body: is not valid JSON/],
  ["JSON that is no object", "null", {}, 400, /^body:/],
  ["deep nesting", "[".repeat(100_000) + "]".repeat(100_000), {}, 400, /^body:/],
  ["an empty body, read as {}", "", { "content-type": "text/plain" }, 400, /^name:.+role:/],
  ["a form", "name=x", { "content-type": "application/x-www-form-urlencoded" }, 415, /^Content-Type:/],
  ["a wrong field", '{"name":"x","role":"king"}', {}, 400, /^role:/],
  ["NUL in a name", '{"name":"a\\u0000b","role":"viewer"}', {}, 400, /^name:/],
  ["a long key", "{}", { "idempotency-key": "k".repeat(256) }, 400, /^Idempotency-Key:/],
])("%s is refused by name", async (_, body, more, status, message) => {
  const response = await fetch(`${server.url}/api/v1/tokens`, { method: "POST", headers: headers(more), body });
  expect((await response.json()).error).toMatchObject({
    code: "invalid_input",
    message: expect.stringMatching(message),
  });
  expect(response.status).toBe(status);
});

// The API's own routes are tried from its document, which does not list these.
test.each([
  "POST /pause",
  "POST /api/auth/sign-in/email",
  "POST /api/auth/change-password",
  "GET /api/auth/sso/start?next=%00%ff",
  "GET /api/auth/sso/callback?state=%00&code=%ff",
  "GET /metrics?%ff",
])("%s answers a malformed request with a 4xx", async (route) => {
  const [method, path] = route.split(" ");
  const bodies = [
    "",
    "null",
    '{"email":',
    '{"email":"a\\u0000@example.com","password":"\\ud800"}',
    "--x\r\n",
    "a=%ff%00",
  ];
  for (const type of ["application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x"]) {
    for (const body of method === "GET" ? [undefined] : bodies) {
      const headers = { origin: server.url, "content-type": type, cookie: "pausepoint.session_token=%ff%00.%" };
      const { status } = await fetch(server.url + path, { method, headers, body, redirect: "manual" });
      expect(Math.floor(status / 100), `${status} for ${type} ${body}`).toBe(4);
    }
  }
});

test("an unknown route is a JSON 404", async () => {
  const response = await fetch(`${server.url}/api/v1/nothing`, { headers: headers() });
  expect([response.status, (await response.json()).error.code]).toEqual([404, "not_found"]);
});

test.each([
  ["/tokens", 9],
  ["/workers/any/batch", 48],
])("%s refuses more than %d MiB before any of it is sent", async (path, limit) => {
  const upload = begin(path, { "content-length": limit * mebibyte + 1 });
  upload.flushHeaders();
  const [response] = await once(upload, "response");
  upload.destroy();
  expect(response.statusCode).toBe(413);
});

test("a body of unstated length is refused at the limit, before its end", async () => {
  const upload = begin("/tokens");
  upload.write(Buffer.alloc(9 * mebibyte + 1, " "));
  const [response] = await once(upload, "response");
  upload.destroy();
  expect(response.statusCode).toBe(413);
});

// The server gives up with code 1 before five seconds have passed, so code 0 also shows that it was in time.
test("SIGTERM ends the server cleanly with a stream open and an upload stalled", async () => {
  begin("/tokens").write("{");
  const stream = await fetch(`${server.url}/api/v1/events`, { headers: headers() });
  expect(stream.headers.get("content-type")).toContain("text/event-stream");
  expect(await server.stop()).toBe(0);
  expect(server.output()).not.toContain('"level":"error"');
});
