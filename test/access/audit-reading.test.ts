import { sql } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { systemActor } from "@/lib/domain/shared/actors";
import { listAuditChoices } from "@/lib/services/access/audit/choices";
import { exportAudit, listAudit } from "@/lib/services/access/audit/list";
import { verifyAudit } from "@/lib/services/access/audit/verify";
import { inviteMember } from "@/lib/services/access/team/invitations";
import { acceptInvitation } from "@/lib/services/access/team/join";
import { listMembers, removeMember } from "@/lib/services/access/team/members";
import { amendHold } from "@/lib/services/engine/holds/amend";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { releaseDueHolds } from "@/lib/services/engine/holds/release-due";
import { killRun, killRuns } from "@/lib/services/engine/runs/kill";
import { resumeRuns } from "@/lib/services/engine/runs/resume";
import { startRun } from "@/lib/services/engine/runs/start";
import { advanceClock } from "@/test/support/clock";
import { servicesOn } from "@/test/support/database";
import { admin, createDatabaseWithAdmin } from "@/test/support/sign-in";

const db = await (await createDatabaseWithAdmin()).open();
afterAll(() => db.close());

const asAdmin = { ...servicesOn(db), actor: systemActor };
const asProgram = { ...asAdmin, actor: { kind: "token", id: crypto.randomUUID(), name: "Cron", role: "operator" } };
const entries = async (filters = {}) => (await listAudit(asAdmin, filters)).items;
const actions = async (filters) => (await entries(filters)).map(({ action }) => action).reverse();

async function joinAsSam(email: string) {
  const { url } = await inviteMember(asAdmin, { email, role: "operator" });
  await acceptInvitation(asAdmin, {
    token: new URL(url).searchParams.get("token"),
    name: "Sam Lee",
    password: admin.password,
  });
  const { id, name, role } = (await listMembers(asAdmin, {})).items.find((member) => member.email === email);
  return { ...asAdmin, actor: { kind: "user", id, name, role } };
}

const [day, night] = [await joinAsSam("day@example.com"), await joinAsSam("night@example.com")];
const [refund, mail] = [
  await startRun(asProgram, { agent: "refunds" }),
  await startRun(asProgram, { agent: "mailer" }),
];
const ofRun = await placeHold(day, { scope: { runIds: [refund.id] } });
await amendHold(night, { holdId: ofRun.id, reason: "=Paying TWICE since build 20260301" });
await releaseHold(day, { holdId: ofRun.id, reason: "The bank is back" });
const ofAgent = await placeHold(night, { scope: { agent: "mailer" }, reason: "Bounces" });
await resumeRuns(night, { runIds: [mail.id], holdIds: [ofAgent.id] });
await killRun(day, { runId: refund.id, reason: "Beyond repair" });
await killRuns(night, { runIds: [mail.id], reason: "Not wanted" });
await removeMember(asAdmin, { id: night.actor.id });

const refundRun = `Run ${refund.id.slice(0, 8)} of refunds`;
const aboutRefund = ["startRun", "placeHold", "amendHold", "releaseHold", "killRun"];

test("a kill, and a resume, is one kind whichever command did it", async () => {
  expect(await actions({ kind: "kill" })).toEqual(["killRun", "killRuns"]);
  expect(await actions({ kind: "resume" })).toEqual(["releaseHold", "resumeRuns"]);
  expect(await actions({ kind: "kill", actor: day.actor.id })).toEqual(["killRun"]);
  expect(await actions({ action: "killRuns" })).toEqual(["killRuns"]);
});

test.each([
  [` ${refund.id.slice(0, 8).toUpperCase()} `, aboutRefund],
  [refund.id, aboutRefund],
  [refundRun, aboutRefund],
  ["REFUNDS", aboutRefund],
  [`hold: ${ofRun.id.slice(0, 8)}`, ["placeHold", "amendHold", "releaseHold"]],
  ["“paying   twice”", ["placeHold", "amendHold"]],
  ["20260301", ["placeHold", "amendHold"]],
  ["killed <Night@Example.com>", ["killRuns"]],
  ["started cron", ["startRun", "startRun"]],
  ["omitted", []],
  ["a%b\\", []],
])("search %#, for what the page shows, finds its entries", async (q, expected) => {
  expect(await actions({ q })).toEqual(expected);
});

test("an id is found where only the hold's scope has it", async () => {
  const { id: holdId } = await placeHold(asProgram, { scope: { labels: { order: "20270101" } } });
  await releaseHold(asProgram, { holdId });
  expect(await actions({ q: "20270101" })).toEqual(["placeHold", "releaseHold"]);
});

test("`about` takes a short id", async () => {
  expect(await actions({ about: mail.id.slice(0, 8) })).toEqual(["startRun", "resumeRuns", "killRuns"]);
  expect(await actions({ about: `${mail.id.slice(0, 24)}${"0".repeat(12)}` })).toEqual([]);
});

test("two people of one name are told apart, also after one has been removed", async () => {
  expect((await entries({ kind: "kill" })).map(({ actorEmail }) => actorEmail)).toEqual([
    "night@example.com",
    "day@example.com",
  ]);
  expect(await actions({ actor: " NIGHT@example.com ", kind: "kill" })).toEqual(["killRuns"]);
  const sams = (await listAuditChoices(asAdmin)).actors.filter(({ name }) => name === "Sam Lee");
  expect(sams.map(({ email }) => email).sort()).toEqual(["day@example.com", "night@example.com"]);
});

test("the export has a pause with its later reason, in the zone asked for, and as text", async () => {
  let csv = "";
  for await (const chunk of exportAudit(asAdmin, { q: "paused refunds", timeZone: "Asia/Kolkata" })) csv += chunk;
  const [header, row, end] = csv.split("\r\n");
  expect([header.split(",").length, end]).toEqual([15, ""]);
  expect(row).toMatch(
    /^\d+,"\d+ \w+ \d{4}, \d\d:\d\d:\d\d GMT\+5:30","Sam Lee","day@example.com","operator","Paused",/,
  );
  expect(row).toContain(`"${refundRun}","refunds","'=Paying TWICE since build 20260301","Added by Sam Lee on `);
  expect(row).toContain(`"${asAdmin.publicUrl}/runs/${refund.id}"`);
});

test("a hold that ends by itself is among the resumes, with why", async () => {
  await placeHold(day, { scope: { labels: { team: "qa" } }, endsAt: new Date(Date.now() + 600_000).toISOString() });
  await advanceClock(db, "11 minutes");
  await releaseDueHolds(asAdmin);
  expect(await entries({ kind: "resume", limit: 1 })).toMatchObject([
    {
      actor: { name: "Pausepoint" },
      title: "The hold ended by itself",
      subject: "Runs labelled team=qa",
      reason: "Its end time came.",
    },
  ]);
});

test("scopes, agents and reasons outlast the runs and holds, and the chain is untouched", async () => {
  await db.orm.execute(sql`truncate runs, holds cascade`);
  expect((await entries({ q: "refunds" })).reverse()).toMatchObject([
    { title: "Started a run", subject: refundRun },
    { title: "Paused", subject: refundRun, reason: null, laterReason: { text: expect.stringContaining("TWICE") } },
    { title: "Gave the reason for a pause", subject: refundRun },
    { title: "Resumed", subject: refundRun, reason: "The bank is back" },
    { title: "Killed", subject: refundRun, agents: ["refunds"] },
  ]);
  expect(await verifyAudit(asAdmin, {})).toMatchObject({ intact: true });
});

test("a search passes over runs that programs started, and otherwise says where to go on", async () => {
  const copy = (action: string) =>
    db.orm.execute(sql`
      insert into audit_entries
      select (select max(number) from audit_entries) + n, now(), record, '', ''
      from (select record from audit_entries where record ->> 'action' = ${action} order by number limit 1) one, generate_series(1, 5000) n`);
  await copy("startRun");
  expect(await actions({ q: "bounces" })).toEqual(["placeHold"]);
  expect(await actions({ q: "bounces", cursor: Number.MAX_SAFE_INTEGER })).toEqual(["placeHold"]);
  await copy("joinTeam");
  expect(await actions({ q: ofAgent.id })).toEqual(["placeHold", "resumeRuns"]);
  const first = await listAudit(asAdmin, { q: "bounces" });
  expect(first.items).toEqual([]);
  expect(await actions({ q: "bounces", cursor: first.nextCursor })).toEqual(["placeHold"]);
});
