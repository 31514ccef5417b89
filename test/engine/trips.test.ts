import { asc, eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { events } from "@/db/schema";
import { agentsNeedingAttention } from "@/lib/domain/engine/views/dashboard";
import { getOverview } from "@/lib/services/engine/dashboard/overview";
import { resumeTrip } from "@/lib/services/engine/rules/resume-trip";
import { openEngineWithRules } from "@/test/support/rules";

test("a trip follows the operation that caused it, and its hold needs attention until it is resumed", async () => {
  const engine = await openEngineWithRules();
  const { caller } = engine;
  await engine.rule({ tokens: 10 }, { mode: "observe" });
  const rule = await engine.rule({ effects: 1 });
  const [run] = await engine.start();
  await run.call("think", { usage: { inputTokens: 20, outputTokens: 0 } });
  expect([await run.effect("buy"), await run.effect("buy")]).toEqual(["admitted", "held"]);
  await engine.sync();

  const log = await caller.db.orm.select().from(events).where(eq(events.runId, run.runId)).orderBy(asc(events.id));
  const causes = log.filter((_, place) => log[place + 1]?.type === "rule.tripped");
  expect(causes.map(({ type }) => type)).toEqual(["operation.ended", "effect.held"]);

  const overview = await getOverview(caller);
  expect([overview.attention.total, agentsNeedingAttention(overview)]).toEqual([1, ["refunds"]]);
  const [trip] = await engine.trips(rule.id);
  await resumeTrip(caller, { tripId: trip.id });
  expect((await getOverview(caller)).attention.total).toBe(0);
});
