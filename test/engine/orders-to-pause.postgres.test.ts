import { createClient } from "pausepoint/sdk";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startAlertReceiver } from "@/test/support/alert-receiver";
import { apiOf } from "@/test/support/api";
import { asJson } from "@/test/support/operator-cli";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";

const server = await startServer();
const api = apiOf(server);
const client = createClient({ url: server.url, token: server.token });
afterAll(() => server.stop());

function post(path: string, body, token = server.token) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return fetch(`${server.url}/api/v1${path}`, { method: "POST", headers, body });
}

const firing = (labels, summary = "") => ({
  status: "firing",
  labels: { alertname: "Spike", ...labels },
  annotations: { summary },
  startsAt: "2026-01-01T10:00:00Z",
});

describe("a reason", () => {
  const scope = { labels: { team: "none" } };
  const varied = Array.from({ length: 2000 }, (_, at) => String.fromCodePoint(0x2_0000 + ((at * 7919) % 40_000))).join(
    "",
  );
  const cases = [
    ["x".repeat(2001), `${"x".repeat(1999)}…`],
    [`${"x".repeat(1997)}👨‍👩‍👧 and more`, `${"x".repeat(1997)}…`],
    ["fire 🔥".slice(0, -1), "fire \ufffd"],
    ["\udd25 a\0b", "\ufffd a\ufffdb"],
    ["'; \\u0000 \u001b[2J \u202e \uffff", "'; \\u0000 \u001b[2J \u202e \uffff"],
    [varied, varied],
  ];

  test("of any text is mended, for a pause, an amendment and a kill, and the audit trail verifies", async () => {
    for (const [reason, mended] of [...cases, [" \n\t", null]]) {
      expect((await client.pause(scope, { reason })).reason).toBe(mended);
      const { id } = await client.pause(scope, { reason: "First" });
      expect((await api.patch(`/holds/${id}`, { reason })).reason).toBe(mended);
    }
    for (const [reason, mended] of cases) {
      const { id } = await client.start("refunds");
      expect((await client.kill(id, { reason })).status).toBe("killed");
      expect((await api.get("/audit?action=killRun&limit=1")).items[0].reason).toBe(mended);
    }
    expect(await asJson(server, "audit", "verify")).toMatchObject({ code: 0 });
  });

  test("is mended from Alertmanager, from the command line, and when it is larger than a body may be", async () => {
    const { holdIds } = await api.post("/alertmanager", {
      alerts: [firing({ pausepoint_label_team: "none" }, `\0${"😀".repeat(3000)}`)],
    });
    expect((await client.hold(holdIds[0])).reason).toBe(`Spike: \ufffd${"😀".repeat(1991)}…`);
    const { json } = await asJson(server, "pause", "--label", "team=none", "--no-wait", "--reason", cases[0][0]);
    expect(json.hold.reason).toBe(cases[0][1]);
    expect((await client.pause(scope, { reason: "x".repeat(10_000_000) })).reason).toBe(cases[0][1]);
  });

  test("is mended when its bytes are cut inside a character, which a scope never is", async () => {
    const halfFire = Buffer.from("🔥").subarray(0, 2);
    const around = (before, after) => Buffer.concat([Buffer.from(before), halfFire, Buffer.from(after)]);
    const placed = await post("/holds", around('{"scope":{"labels":{"team":"none"}},"reason":"fire ', '"}'));
    expect((await placed.json()).reason).toBe("fire \ufffd");
    expect((await post("/holds", around('{"scope":{"labels":{"team":"', '"}}}'))).status).toBe(400);
  });
});

describe("an order that is not carried out", () => {
  const logged = (words) =>
    server
      .output()
      .split("\n")
      .some((line) => line.includes("an order to pause was not carried out") && line.includes(words));
  const counted = async () => (await api.get("/alerts")).items.reduce((sum, { count }) => sum + count, 0);
  let receiver = null;
  beforeAll(async () => {
    receiver = await startAlertReceiver();
    await api.post("/alert-destinations", { name: "Pager", kind: "webhook", url: receiver.url });
    return receiver.close;
  });

  test("is logged and raises an alert, once however often it repeats, unless its sender may not pause", async () => {
    await waitFor("the refusal of the scope above", async () => (await counted()) === 1);
    const viewer = await api.post("/tokens", { name: "Viewer", role: "viewer" });
    await client.start("refunds");
    for (let repeat = 0; repeat < 2; repeat++) {
      const send = async (body) => (await api.send("POST", "/alertmanager", body)).status;
      expect(await send({ alerts: [firing({ pausepoint_agent: "refunds" })], truncatedAlerts: 0 })).toBe(200);
      expect((await post("/holds", '{"scope":{"all":true}}', viewer.token)).status).toBe(403);

      expect(await send({ alerts: [firing({ pausepoint_agent: "refnuds" })] })).toBe(200);
      expect(await send({ alerts: [firing({ alertname: "Unscoped" })] })).toBe(400);
      expect(await send({ alerts: [], truncatedAlerts: 3 })).toBe(200);
      expect((await post("/holds", '{"scope":{"everything":true}}')).status).toBe(400);
      expect((await post("/holds", '{"scope":')).status).toBe(400);
      const asText = { "content-type": "text/plain" };
      expect((await api.send("POST", "/holds", { scope: { all: true } }, asText)).status).toBe(415);
    }
    const causes = ["Content-Type", "refnuds", "Unscoped", "max_alerts", "everything", "not valid JSON", "viewer role"];
    await waitFor("each to be logged", () => causes.every(logged));
    await waitFor("each to be counted", async () => (await counted()) >= 7);
    const { data } = await receiver.received(({ type }) => type === "alert.pause_failed");
    expect(data.title).toMatch(/to pause (was|were) not carried out/);
    expect(await counted()).toBe(7);
  });
});
