import { sql } from "drizzle-orm";
import { afterAll, describe, expect, test } from "vitest";
import { type Executor, queryRows } from "@/db/database";
import { driverError } from "@/db/errors";
import { systemActor } from "@/lib/domain/shared/actors";
import { listAuditChoices } from "@/lib/services/access/audit/choices";
import { listAudit } from "@/lib/services/access/audit/list";
import { verifyAudit } from "@/lib/services/access/audit/verify";
import { emailOfPasswordLink } from "@/lib/services/access/team/password-reset";
import { createToken } from "@/lib/services/access/tokens/create";
import { addDestination, changeDestination } from "@/lib/services/alerts/destinations";
import { configureAgent } from "@/lib/services/engine/agents/configure";
import { configureFleet } from "@/lib/services/engine/agents/fleet-settings";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { startRun } from "@/lib/services/engine/runs/start";
import { audit } from "@/lib/services/shared/audit";
import { runCli } from "@/test/support/cli";
import { createDatabase, servicesOn } from "@/test/support/database";
import { admin, createDatabaseWithAdmin } from "@/test/support/sign-in";

const database = await createDatabaseWithAdmin();
let db = await database.open();
afterAll(() => db.close());

const operator = { kind: "user", id: "u1", name: "On call", role: "operator" } as const;
const asAdmin = { ...servicesOn(db), actor: systemActor };
const asOperator = { ...asAdmin, actor: operator };
const entries = async (filters = {}) => (await listAudit(asAdmin, filters)).items;

test("a command leaves one entry with who and why; a repeat or a refusal leaves none", async () => {
  const input = { scope: { agent: "refunds" }, reason: 'Paying "twice"\n😀' };
  const keyed = { ...asOperator, idempotencyKey: "k" };
  const [hold] = await Promise.all([placeHold(keyed, input), placeHold(keyed, input)]);
  await expect(placeHold(asOperator, { scope: { runIds: [crypto.randomUUID()] } })).rejects.toThrow(/no run/);
  await releaseHold(asOperator, { holdId: hold.id });
  expect(await entries({ actor: "u1" })).toMatchObject([
    { number: 3, action: "releaseHold", details: { holdId: hold.id } },
    { number: 2, action: "placeHold", actor: operator, reason: input.reason, details: { scope: input.scope } },
  ]);
  expect(await entries({ about: hold.id.toUpperCase() })).toHaveLength(2);
});

test("a command whose entry cannot be written does not happen", async () => {
  await db.orm.execute(sql`alter table audit_entries add constraint full_disk check (false) not valid`);
  await expect(startRun(asOperator, { agent: "a" })).rejects.toThrow();
  await db.orm.execute(sql`alter table audit_entries drop constraint full_disk`);
  expect(await queryRows(db.orm, sql`select id from runs`)).toEqual([]);
});

test("commands given together make one unbroken chain, which holds no payload", async () => {
  const start = () => startRun(asOperator, { agent: "a", input: { card: "card-4242" } });
  const hold = () => placeHold(asOperator, { scope: { agent: "b" } });
  await Promise.all(Array.from({ length: 30 }, (_, n) => (n % 10 ? start() : hold())));
  expect(await verifyAudit(asAdmin, {})).toMatchObject({ intact: true, entries: 33 });
  expect(JSON.stringify(await entries())).not.toContain("card-4242");
  expect(await queryRows(db.orm, sql`select from audit_drafts`)).toEqual([]);
});

test("the trail is filtered and paged", async () => {
  const first = await listAudit(asAdmin, { action: "placeHold", limit: 3 });
  expect(await entries({ action: "placeHold", cursor: first.nextCursor })).toMatchObject([{ number: 2 }]);
  expect(await entries({ actor: "u1", action: "releaseHold" })).toMatchObject([{ number: 3 }]);
  const all = await entries();
  const { at } = all[10];
  expect(await entries({ before: at })).toEqual(all.filter((entry) => entry.at < at));
  const { kinds, actors } = await listAuditChoices(asAdmin);
  expect(kinds.sort()).toEqual(["joinTeam", "pause", "resume", "startRun"]);
  expect(actors.map(({ name }) => name).sort()).toEqual([operator.name, admin.name]);
});

test.each([
  "update audit_entries set hash = hash",
  "delete from audit_entries",
  "truncate audit_entries",
  "update events set data = data",
])("the database refuses `%s`", async (statement) => {
  const error = await db.orm.execute(sql.raw(statement)).catch(driverError);
  expect(error.message).toMatch(/is append-only/);
});

const unguard = "alter table audit_entries disable trigger append_only";
const reword = (number: number) =>
  `update audit_entries set record = replace(record::text, 'On call', 'Other')::json where number = ${number}`;
const rehash = (number: number) => `
  update audit_entries set hash = encode(sha256(convert_to(
    concat_ws(chr(10), previous_hash, number, (extract(epoch from at) * 1000)::bigint, record::text), 'UTF8')), 'hex')
  where number = ${number}`;
const moveHead =
  "update audit_head set (number, hash) = (select number, hash from audit_entries order by 1 desc limit 1)";

describe("verifying", () => {
  /** Tampers as the database's owner could, checks, and rolls back. */
  async function verifyAfter(statements: string[], input = {}) {
    async function tamper(orm: Executor) {
      for (const statement of [unguard, ...statements]) await orm.execute(sql.raw(statement));
      throw await verifyAudit({ ...asAdmin, db: { ...db, orm } }, input);
    }
    return db.transaction(tamper).catch((verification) => verification);
  }

  test.each([
    ["a changed record", [reword(9), reword(5)], "altered", 5],
    ["a changed time", ["update audit_entries set at = at + interval '1 ms' where number = 5"], "altered", 5],
    ["a changed hash", ["update audit_entries set hash = 'x' where number = 5"], "altered", 5],
    ["a change with a hash to match", [reword(5), rehash(5)], "altered", 5],
    ["the same at the end", [reword(33), rehash(33)], "altered", 33],
    ["a removed entry", ["delete from audit_entries where number = 5"], "removed", 5],
    ["a removed start", ["delete from audit_entries where number < 3"], "removed", 1],
    ["a removed end", ["delete from audit_entries where number > 30"], "removed", 31],
    ["an emptied trail", ["delete from audit_entries"], "removed", 1],
    [
      "an entry slipped in at the end",
      ["insert into audit_entries select 34, at, record, hash, '' from audit_entries where number = 33", rehash(34)],
      "altered",
      34,
    ],
    [
      "two entries swapped",
      [
        [5, 99],
        [7, 5],
        [99, 7],
      ].map(([from, to]) => `update audit_entries set number = ${to} where number = ${from}`),
      "reordered",
      5,
    ],
  ])("names %s", async (_, statements, kind, number) => {
    expect(await verifyAfter(statements)).toMatchObject({ intact: false, head: null, fault: { kind, number } });
  });

  test.each([
    ["rewritten", [reword(33), rehash(33), moveHead]],
    ["removed", ["delete from audit_entries where number = 33", moveHead]],
  ])("needs an anchor to see that the end was %s and the head moved", async (kind, statements) => {
    const { head: anchor } = await verifyAudit(asAdmin, {});
    expect(await verifyAfter(statements)).toMatchObject({ intact: true });
    expect(await verifyAfter(statements, { anchor })).toMatchObject({ fault: { kind, number: 33 } });
  });

  test("reads past its first page, and accepts an old anchor", async () => {
    const { head: anchor } = await verifyAudit(asAdmin, {});
    await db.transaction(async (tx) => {
      for (let n = 0; n < 500; n++) await audit(tx, operator, { name: "signIn", input: {} });
    });
    expect(await verifyAudit(asAdmin, { anchor })).toMatchObject({ intact: true, entries: 533 });
    expect(await verifyAfter([reword(501)])).toMatchObject({ fault: { number: 501 } });
  });
});

test("an entry is found by any run that it lists", async () => {
  const runIds = (await entries({ action: "startRun", limit: 2 })).map(({ details }) => details.id);
  await placeHold(asOperator, { scope: { runIds } });
  expect((await entries({ about: runIds[1] })).map(({ action }) => action)).toEqual(["placeHold", "startRun"]);
});

test("a change of settings takes a reason, which goes on the trail and into no setting", async () => {
  const reason = "After the review";
  await db.orm.execute(sql`insert into agents (name, overrides, created_at) values ('tuned', '{}', now())`);
  await configureAgent(asAdmin, { agent: "tuned", gapWarnMs: 5000, reason });
  expect(await queryRows(db.orm, sql`select overrides from agents`)).toEqual([{ overrides: { gapWarnMs: 5000 } }]);
  expect(await configureFleet(asAdmin, { targetMs: 20_000, reason })).toEqual({ targetMs: 20_000 });
  await createToken(asAdmin, { name: "Wall", role: "viewer", reason });
  const { id } = await addDestination(asAdmin, { name: "Pager", kind: "slack", url: "https://pager.example", reason });
  await changeDestination(asAdmin, { destinationId: id, name: "Night pager", reason });
  expect((await entries({ limit: 5 })).map((entry) => entry.reason)).toEqual(Array(5).fill(reason));
});

describe("the command line", () => {
  async function run(args: string[], env = database.env) {
    const cli = await runCli(args, env);
    return { code: await cli.exited, output: cli.output() };
  }

  test("prints a password link and names the first altered entry, with no server running", async () => {
    await db.close();
    const { output } = await run(["reset-password", admin.email.toUpperCase()]);
    db = await database.open();
    expect(await emailOfPasswordLink(servicesOn(db), /token=(\S+)/.exec(output)[1])).toBe(admin.email);
    const [entry] = (await listAudit({ ...asAdmin, db }, {})).items;
    expect(entry).toMatchObject({ action: "createPasswordLink", actor: { name: "Command line" } });

    for (const statement of [unguard, reword(7)]) await db.orm.execute(sql.raw(statement));
    await db.close();
    expect(await run(["audit", "verify"])).toEqual({
      code: 1,
      output: expect.stringContaining("Entry 7 has been altered."),
    });
    db = await database.open();
  });

  test("does not call a database that is not Pausepoint's intact", async () => {
    const { env } = await createDatabase(undefined, { empty: true });
    expect(await run(["audit", "verify"], env)).toEqual({
      code: 2,
      output: expect.stringMatching(/no database in|has never run/),
    });
  });
});
