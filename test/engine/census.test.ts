import { expect, test } from "vitest";
import { installTriggers } from "@/db/triggers";
import { addUpCensus } from "@/lib/services/engine/holds/census";
import { placeHold } from "@/lib/services/engine/holds/place";
import { getHold } from "@/lib/services/engine/holds/read";
import { killRuns } from "@/lib/services/engine/runs/kill";
import { openSession } from "@/lib/services/engine/sessions/open";
import { openEngine } from "@/test/support/engine";

test("the census follows every change to the runs, and a press on a large fleet is answered from it", async () => {
  const { db, caller, addRuns, query } = await openEngine();
  const runs = await addRuns(520);
  await addRuns(5, runs[0]);
  const sessions = await Promise.all(["a", "b", "c"].map((key) => openSession(caller, { agent: "refunds", key })));
  const idsOf = (from, to) => runs.slice(from, to).map(({ id }) => id);
  await placeHold(caller, { scope: { runIds: [...idsOf(1, 4), sessions[0].id] } });
  await killRuns(caller, { runIds: [...idsOf(3, 6), sessions[1].id], reason: "Enough" });
  await query(`delete from runs where id in ('${runs[5].id}', '${runs[6].id}')`);

  const census = () => query("select standing, sum(runs)::int as runs from run_census group by 1 order by 1");
  const expected = [
    { standing: "active", runs: 520 },
    { standing: "paused", runs: 3 },
  ];
  expect(await census()).toEqual(expected);
  await addUpCensus(caller);
  expect([await census(), (await query("select from run_census")).length]).toEqual([expected, 5]);
  await db.transaction(installTriggers);
  expect(await census()).toEqual(expected);

  for (const scope of [{ all: true }, { agent: "refunds" }]) {
    const answer = await placeHold(caller, { scope });
    expect(answer).toMatchObject({ counts: { total: 523, pausing: 520, paused: 3, attached: 2 }, criticalRun: null });
    expect(answer).toEqual({ ...(await getHold(caller, { holdId: answer.id })), criticalRun: null });
  }
  expect((await placeHold(caller, { scope: { agent: "other" } })).counts.total).toBe(0);
});
