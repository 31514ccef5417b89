import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { queryRows } from "@/db/database";
import { getFleetSummary } from "@/lib/services/engine/dashboard/fleet";
import { getOverview } from "@/lib/services/engine/dashboard/overview";
import { placeHold } from "@/lib/services/engine/holds/place";
import { getHold } from "@/lib/services/engine/holds/read";
import { killRuns } from "@/lib/services/engine/runs/kill";
import { listRuns } from "@/lib/services/engine/runs/read";
import { startRun } from "@/lib/services/engine/runs/start";
import { createDatabase, servicesOn } from "@/test/support/database";

let db = null;
let ann = null;
const run = (statement: string) => queryRows(db.orm, sql.raw(statement));

beforeAll(async () => {
  db = await (await createDatabase()).open();
  ann = { ...servicesOn(db), actor: { kind: "user", id: "ann", name: "Ann", role: "operator" } };
});
afterAll(() => db.close());

const start = async () => (await startRun(ann, { agent: "payer" })).id;
const kill = (...runIds) => killRuns(ann, { runIds, reason: "Enough" });

function leak(runId: string, count = 1) {
  return run(`
    insert into stray_writes (id, run_id, agent, kind, leaked, description, reported_at)
    select gen_random_uuid(), '${runId}', 'payer', 'untracked_request', true, 'POST bank', now() + interval '1 ms'
    from generate_series(1, ${count})`);
}

test("the counts of doubt are the same however many facts finished runs have left", async () => {
  const [old, quiet, leaking, parent, child, killed] = await Promise.all(Array.from({ length: 6 }, start));
  await kill(old, child);
  await run(`update runs set parent_id = '${parent}', ancestor_ids = '{${parent}}' where id = '${child}'`);
  await run(`update runs set has_children = true where id = '${parent}'`);
  const { id: holdId } = await placeHold(ann, { scope: { runIds: [quiet, leaking, parent, killed] } });
  await kill(killed);
  for (const runId of [leaking, child, killed]) await leak(runId);

  async function counts() {
    const { pausedInDoubt, attention } = await getOverview(ann);
    return {
      header: pausedInDoubt,
      attention: attention.runs.map(({ id }) => id).sort(),
      fleet: (await getFleetSummary(ann, { agent: "payer" })).pausedInDoubt,
      hold: (await getHold(ann, { holdId })).inDoubt,
    };
  }
  const expected = { header: 2, attention: [leaking, parent, killed].sort(), fleet: 2, hold: 3 };
  expect(await counts()).toEqual(expected);
  await leak(old, 2000);
  expect(await counts()).toEqual(expected);
  expect((await listRuns(ann, { inDoubt: "true" })).items.map(({ id }) => id)).toContain(old);
});
