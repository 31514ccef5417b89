import { sql } from "drizzle-orm";
import { afterAll, describe, expect, test, vi } from "vitest";
import { queryRows } from "@/db/database";
import { beginAttempt } from "@/lib/services/access/auth/attempts";
import { acceptInvitation } from "@/lib/services/access/team/join";
import { resetPassword } from "@/lib/services/access/team/password-reset";
import { readSettings } from "@/server/shared/settings";
import { startServer } from "@/server/start";
import { apiOf } from "@/test/support/api";
import { advanceClock } from "@/test/support/clock";
import { startProvider } from "@/test/support/oidc-provider";
import { admin, cookieOf, createDatabaseWithAdmin } from "@/test/support/sign-in";

const token = "t".repeat(32);
const provider = await startProvider();
const settings = readSettings({
  ...(await createDatabaseWithAdmin()).env,
  ...provider.env,
  PORT: "0",
  PAUSEPOINT_LOG_LEVEL: "silent",
  PAUSEPOINT_ADMIN_TOKEN: token,
  PAUSEPOINT_PROXY_COUNT: "1",
  PAUSEPOINT_OIDC_JOIN_DOMAINS: "staff.example.com",
});
const { services, stop } = await startServer(settings, { dashboard: "none" });
afterAll(async () => {
  provider.close();
  await stop();
});

const url = services.publicUrl;
const api = apiOf({ url, token });
const { password } = admin;
const tokenOf = (link) => new URL(link.url).searchParams.get("token");
const query = (text: string) => queryRows(services.db.orm, sql.raw(text));
const memberOf = async (email: string) => (await api.get("/members")).items.find((member) => member.email === email);
const actionsOf = async (id: string) =>
  (await api.get(`/audit?actor=${id}`)).items.map(({ action }) => action).reverse();

const post = (path: string, body: unknown, headers = {}) =>
  fetch(url + path, {
    method: "POST",
    headers: { "content-type": "application/json", origin: url, ...headers },
    body: JSON.stringify(body),
  });
const signIn = (email: string, given = password, from = "192.0.2.1") =>
  post("/api/auth/sign-in/email", { email, password: given }, { "x-forwarded-for": from });
const pause = async (cookie: string) => (await post("/api/v1/holds", { scope: { agent: "a" } }, { cookie })).status;

async function join(name: string, role: string) {
  const email = `${name}@example.com`;
  await acceptInvitation(services, { token: tokenOf(await api.post("/invitations", { email, role })), name, password });
  return { ...(await memberOf(email)), cookie: cookieOf(await signIn(email)) };
}

/** `ended` settles only when the server cuts it. Its periodic check is kept from running, so that a notice must. */
async function openStream(headers) {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  const response = await fetch(`${url}/api/v1/live`, { headers }).finally(() => vi.useRealTimers());
  expect(response.status).toBe(200);
  return { ended: response.body?.pipeTo(new WritableStream()).catch(() => {}) };
}

describe("an invitation", () => {
  test("makes one member, with its role, however often it is used", async () => {
    const link = await api.post("/invitations", { email: " Invited@Example.com", role: "operator" });
    const input = { token: tokenOf(link), name: "Invited", password, role: "admin" };
    await expect(acceptInvitation(services, { ...input, password: "short" })).rejects.toThrow(/^password:/);
    const tries = await Promise.allSettled([acceptInvitation(services, input), acceptInvitation(services, input)]);
    expect(tries.flatMap(({ reason }) => reason?.code ?? [])).toEqual(["forbidden"]);

    const member = await memberOf("invited@example.com");
    expect(member).toMatchObject({ role: "operator", signsInBy: ["password"] });
    expect(await pause(cookieOf(await signIn("INVITED@example.com")))).toBe(201);
    expect(await actionsOf(member.id)).toEqual(["joinTeam", "signIn", "placeHold"]);
    expect((await api.send("POST", "/invitations", { email: member.email, role: "admin" })).status).toBe(409);
  });

  test.each([
    ["revoked", ({ id }) => api.post(`/invitations/${id}/revoke`)],
    ["replaced", ({ email }) => api.post("/invitations", { email, role: "viewer" })],
    ["expired", () => advanceClock(services.db, "7 days 1 second")],
  ])("that is %s makes nobody", async (_, end) => {
    const link = await api.post("/invitations", { email: "late@example.com", role: "admin" });
    await end(link);
    await expect(acceptInvitation(services, { token: tokenOf(link), name: "Late", password })).rejects.toMatchObject({
      code: "forbidden",
    });
  });

  test("leaves its secret nowhere in the database", async () => {
    const { body } = await api.send(
      "POST",
      "/invitations",
      { email: "secret@example.com", role: "viewer" },
      { "idempotency-key": "k" },
    );
    const tables = await Promise.all(
      ["invitations", "commands", "audit_entries"].map((table) => query(`select t::text from ${table} t`)),
    );
    expect(tables.map((rows) => JSON.stringify(rows).includes(body.email))).toEqual([true, true, true]);
    expect(JSON.stringify(tables)).not.toContain(tokenOf(body));
  });
});

describe("a member", () => {
  test("has a new role from the next request on", async () => {
    const { id, cookie } = await join("promoted", "viewer");
    expect(await pause(cookie)).toBe(403);
    await api.patch(`/members/${id}`, { role: "operator", reason: "On call" });
    expect(await pause(cookie)).toBe(201);
    expect((await api.get(`/audit?about=${id}`)).items).toMatchObject([
      { action: "changeRole", reason: "On call", details: { previousRole: "viewer", role: "operator" } },
    ]);
  });

  test("who is removed loses their session, their streams and the links that they made", async () => {
    const { id, email, cookie } = await join("leaver", "admin");
    const { ended } = await openStream({ cookie });
    const invitation = await (
      await post("/api/v1/invitations", { email: "again@example.com", role: "admin" }, { cookie })
    ).json();
    const reset = await (await post("/api/v1/password-links", { email: admin.email }, { cookie })).json();

    await api.post(`/members/${id}/remove`);
    await ended;
    expect([await pause(cookie), (await signIn(email)).status]).toEqual([401, 401]);
    await expect(acceptInvitation(services, { token: tokenOf(invitation), name: "Again", password })).rejects.toThrow(
      /revoked/,
    );
    await expect(resetPassword(services, { token: tokenOf(reset), password })).rejects.toThrow(/expired/);
  });

  test("who is no longer an admin loses the streams that they opened as one", async () => {
    const { id, cookie } = await join("demoted", "admin");
    const { ended } = await openStream({ cookie });
    await api.patch(`/members/${id}`, { role: "viewer" });
    await ended;
    expect(await pause(cookie)).toBe(403);
  });

  test("stays admin if nobody else is, even when two step down at once", async () => {
    const [first, second] = [await memberOf(admin.email), await memberOf("promoted@example.com")];
    await api.patch(`/members/${second.id}`, { role: "admin" });
    const answers = await Promise.all(
      [first, second].map(({ id }) => api.send("PATCH", `/members/${id}`, { role: "viewer" })),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    const last = (await api.get("/members")).items.find(({ role }) => role === "admin");
    expect((await api.send("POST", `/members/${last.id}/remove`, {})).body.error.message).toMatch(/the only admin/);
  });

  test("resets a password by a link that works once, and is signed out elsewhere", async () => {
    const { id, email, cookie } = await join("forgetful", "operator");
    const { ended } = await openStream({ cookie });
    const input = { token: tokenOf(await api.post("/password-links", { email })), password: "a password that is new" };
    await resetPassword(services, input);
    await ended;
    await expect(resetPassword(services, input)).rejects.toMatchObject({ code: "forbidden" });
    expect([await pause(cookie), (await signIn(email)).status]).toEqual([401, 401]);

    const again = { cookie: cookieOf(await signIn(email, input.password)) };
    const change = (currentPassword: string) =>
      post("/api/auth/change-password", { currentPassword, newPassword: password }, again);
    expect((await change("not the password")).status).toBe(400);
    expect(await pause(cookieOf(await change(input.password)))).toBe(201);
    expect(await pause(again.cookie)).toBe(401);
    expect(await actionsOf(id)).toEqual([
      "joinTeam",
      "signIn",
      "resetPassword",
      "signIn",
      "changePassword",
      "placeHold",
    ]);
  });

  test("who changes their password ends the link that would have reset it", async () => {
    const { email, cookie } = await join("remembering", "viewer");
    const link = await api.post("/password-links", { email });
    const changed = await post(
      "/api/auth/change-password",
      { currentPassword: password, newPassword: `${password} 2` },
      { cookie },
    );
    expect(changed.status).toBe(200);
    await expect(resetPassword(services, { token: tokenOf(link), password })).rejects.toMatchObject({
      code: "forbidden",
    });
  });

  test("is known by their address in any letter case, and with spaces around it", async () => {
    const invitation = await api.post("/invitations", { email: " Mixed.Case@Example.COM\n", role: "viewer" });
    await acceptInvitation(services, { token: tokenOf(invitation), name: "Mixed", password });
    expect((await signIn("\u00a0MIXED.case@example.com ")).status).toBe(200);
    expect(await api.post("/password-links", { email: " mixed.CASE@example.com" })).toMatchObject({
      email: "mixed.case@example.com",
    });
  });
});

test("revoking a token ends its stream, and no other", async () => {
  const [revoked, kept] = [
    await api.post("/tokens", { name: "A", role: "viewer" }),
    await api.post("/tokens", { name: "B", role: "viewer" }),
  ];
  const { ended } = await openStream({ authorization: `Bearer ${revoked.token}` });
  const other = await fetch(`${url}/api/v1/events`, { headers: { authorization: `Bearer ${kept.token}` } });
  await api.post(`/tokens/${revoked.id}/revoke`);
  await ended;
  const hold = await api.post("/holds", { scope: { agent: "a" } });
  let text = "";
  for await (const chunk of other.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.includes(hold.id)) break;
  }
  expect(text).toContain(hold.id);
});

describe("the limit on sign-in", () => {
  const fail = (address: string, account: string) => beginAttempt(services, address, account);
  const admitted = (attempts) => attempts.filter((attempt) => "succeed" in attempt).length;

  test("stops a guesser, but neither the owner elsewhere nor Pause", async () => {
    const email = "invited@example.com";
    const from = "192.0.2.66";
    const cookie = cookieOf(await signIn(email, password, from));
    expect((await signIn(email, "a wrong guess", from)).status).toBe(401);
    expect(admitted(await Promise.all(Array.from({ length: 40 }, () => fail(from, email))))).toBe(9);

    const refused = await signIn(email, password, `198.51.100.1, ${from}`);
    expect([refused.status, (await refused.json()).error.code]).toEqual([429, "rate_limited"]);
    expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
    expect((await post("/api/v1/holds", { scope: { agent: "a" } }, { cookie, "x-forwarded-for": from })).status).toBe(
      201,
    );
    expect((await signIn(email, password, "192.0.2.67")).status).toBe(200);

    await advanceClock(services.db, "15 minutes");
    expect((await signIn(email, password, from)).status).toBe(200);
  });

  test("does not keep out someone who has a link, whose new password then works", async () => {
    const [{ email }, from] = [await join("locked", "operator"), "192.0.2.80"];
    const redeem = (kind: string, body) => post(`/api/auth/links/${kind}`, body, { "x-forwarded-for": from });
    const invited = "new@example.com";
    for (let n = 0; n < 10; n++) await Promise.all([fail(from, email), fail(from, invited)]);
    expect((await signIn(email, password, from)).status).toBe(429);

    const reset = { token: tokenOf(await api.post("/password-links", { email })), password: "a password that is new" };
    const tooShort = await redeem("reset-password", { ...reset, password: "short" });
    expect((await tooShort.json()).error.fields).toMatchObject([{ path: "password" }]);
    expect(await pause(cookieOf(await redeem("reset-password", reset)))).toBe(201);
    expect((await redeem("reset-password", reset)).status).toBe(403);
    expect((await signIn(email, reset.password, from)).status).toBe(200);

    const invitation = await api.post("/invitations", { email: invited, role: "operator" });
    expect(await pause(cookieOf(await redeem("join", { token: tokenOf(invitation), name: "New", password })))).toBe(
      201,
    );
  });

  test.each([
    ["one address trying many accounts", 30, (n) => fail("192.0.2.70", `${n}@example.com`)],
    ["many addresses trying one account", 100, (n) => fail(`198.51.100.${n}`, "one@example.com")],
  ])("stops %s", async (_, most, attempt) => {
    expect(admitted(await Promise.all(Array.from({ length: most + 5 }, (_, n) => attempt(n))))).toBe(most);
  });
});

describe("single sign-on", () => {
  /** Follows redirects with cookies, as a browser does, until one leads to a page. */
  async function signOn({ next = "/holds", alter = (address: URL) => address } = {}) {
    const jar = new Map<string, string>();
    const cookie = () => [...jar.values()].join("; ");
    let address = new URL(`${url}/api/auth/sso/start?${new URLSearchParams({ next })}`);
    while (address.origin !== url || address.pathname.startsWith("/api/")) {
      const response = await fetch(alter(address), { redirect: "manual", headers: { cookie: cookie() } });
      for (const [pair] of response.headers.getSetCookie().map((set) => set.split(";")))
        jar.set(pair.split("=")[0], pair);
      address = new URL(response.headers.get("location") ?? expect.unreachable(await response.text()), address);
    }
    const { status } = await fetch(`${url}/api/v1/holds`, { headers: { cookie: cookie() } });
    return { cookie: cookie(), outcome: address.searchParams.get("sso") ?? address.pathname, isIn: status === 200 };
  }

  test("says so while the provider is down, and works once it is up", async () => {
    expect(await signOn()).toMatchObject({ outcome: "unreachable", isIn: false });
    provider.serve(url);
    await api.post("/invitations", { email: "sso@example.com", role: "operator" });
    provider.next("subject-1", { email: "SSO@example.com", name: "On call" });
    const { cookie, outcome } = await signOn();
    expect([outcome, await pause(cookie)]).toEqual(["/holds", 201]);
    const member = await memberOf("sso@example.com");
    expect(member).toMatchObject({ name: "On call", role: "operator", signsInBy: ["sso"] });
    expect(await actionsOf(member.id)).toEqual(["joinTeam", "signIn", "placeHold"]);
  });

  test("knows a member by their address at first, and by their subject after that", async () => {
    provider.next("subject-2", { email: "invited@example.com" });
    expect((await signOn()).isIn).toBe(true);
    expect((await memberOf("invited@example.com")).signsInBy).toEqual(["password", "sso"]);
    provider.next("subject-2", { email: "renamed@example.com" });
    expect(await signOn({ next: "//example.com" })).toMatchObject({ outcome: "/", isIn: true });
  });

  test.each([
    ["denied", null, {}],
    ["uninvited", "stranger", { email: "stranger@example.com" }],
    ["uninvited", "lookalike", { email: "x@notstaff.example.com" }],
    ["unverified", "unproven", { email: admin.email, email_verified: false }],
    ["unverified", "silent", { email: admin.email, email_verified: undefined }],
    ["taken", "successor", { email: "sso@example.com" }],
  ])("answers %s for %s", async (outcome, subject, claims) => {
    provider.next(subject, claims);
    expect(await signOn()).toMatchObject({ outcome, isIn: false });
  });

  test.each([
    ["state", "expired"],
    ["code", "failed"],
    ["nonce", "failed"],
  ])("refuses a flow whose %s was changed", async (name, outcome) => {
    provider.next("subject-1", { email: "sso@example.com" });
    function alter(address: URL) {
      if (address.searchParams.has(name)) address.searchParams.set(name, "another");
      return address;
    }
    expect(await signOn({ alter })).toMatchObject({ outcome, isIn: false });
  });

  test("lets a listed domain join as viewers, but not someone who was removed, until invited", async () => {
    const email = "new@staff.example.com";
    provider.next("staff", { email });
    expect(await pause((await signOn()).cookie)).toBe(403);
    await api.post(`/members/${(await memberOf(email)).id}/remove`);
    expect(await signOn()).toMatchObject({ outcome: "uninvited", isIn: false });
    await api.post("/invitations", { email, role: "viewer" });
    expect((await signOn()).isIn).toBe(true);
  });
});

test("every answer carries the security headers, and each page a nonce of its own", async () => {
  const headersOf = async (path: string) =>
    Object.fromEntries((await fetch(url + path, { redirect: "manual" })).headers);
  const common = { "x-content-type-options": "nosniff", "x-frame-options": "DENY", "referrer-policy": "same-origin" };
  expect(await headersOf("/api/v1/runs")).toMatchObject({
    ...common,
    "cache-control": "no-store",
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  });
  const pages = [await headersOf("/sign-in"), await headersOf("/sign-in")];
  const policy = expect.stringMatching(/; script-src 'self' 'nonce-[^']+';/);
  for (const page of pages) expect(page).toMatchObject({ ...common, "content-security-policy": policy });
  expect(pages[0]["content-security-policy"]).not.toBe(pages[1]["content-security-policy"]);
});
