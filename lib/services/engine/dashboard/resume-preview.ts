import { and, asc, eq, not, or, type SQL, sql } from "drizzle-orm";
import { jsonRows, readTogether, uuidArray } from "@/db/bulk";
import { operations, runs } from "@/db/schema";
import { dashboardOperations, type ResumePreview } from "@/lib/contract/engine/dashboard";
import { runsInDoubt, summariseDoubts } from "@/lib/domain/engine/model/doubt";
import { canLoad, type RunKind, whyUnloadable } from "@/lib/domain/engine/model/versions";
import { showEffects } from "@/lib/services/engine/effects/read";
import { doubtEvidence } from "@/lib/services/engine/queries/doubt";
import {
  heldBy,
  isAttached,
  notYetReachedBy,
  shownStatus,
  withDescendants,
} from "@/lib/services/engine/queries/filters";
import { countOfRuns } from "@/lib/services/engine/queries/run-counts";
import { countKinds, ofKind } from "@/lib/services/engine/queries/run-kinds";
import { readSummaries } from "@/lib/services/engine/queries/run-summaries";
import { readOfferedAgents } from "@/lib/services/engine/queries/workers";
import { readWorld } from "@/lib/services/engine/queries/world";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { briefOf } from "./overview";

const EFFECTS_SHOWN = 10;
const REASONS_SHOWN = 5;

function anyOf(conditions: SQL[]): SQL {
  return or(...conditions) ?? sql`false`;
}

/** What would follow from lifting these holds, for all their runs or only for these. */
export async function previewResume(caller: Caller, input: unknown): Promise<ResumePreview> {
  authorise(caller, "read");
  const { holdIds, runIds } = parse(dashboardOperations.previewResume.input, input);
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const lifting = world.holds.filter((hold) => holdIds.includes(hold.id));
  const others = world.holds.filter((hold) => !holdIds.includes(hold.id));
  const otherIds = uuidArray(others.map((hold) => hold.id));

  const chosen = runIds ? sql`(${withDescendants(runIds)} and ${runs.finishedAt} is null)` : anyOf(lifting.map(heldBy));
  const heldByOthers = anyOf([
    sql`(${runs.holdIds} && ${otherIds})`,
    ...others.filter((hold) => !hold.synced).map(notYetReachedBy),
  ]);
  const freed = sql`${chosen} and ${anyOf(lifting.map(heldBy))} and not ${heldByOthers}`;
  const blocked = sql`(${freed} and ${runs.status} = 'blocked')`;
  const starting = sql`(${freed} and ${runs.status} <> 'blocked')`;
  const forWorkers = sql`(${starting} and not ${isAttached})`;

  const found = await readTogether(orm, {
    starting: jsonRows<{
      agent: string;
      count: number;
      effects: number;
      attached: number;
      attachedEffects: number;
    }>(sql`
      select agent, count(*), sum(held_effects) as effects, count(*) filter (where ${isAttached}) as attached,
        coalesce(sum(held_effects) filter (where ${isAttached}), 0) as "attachedEffects"
      from ${runs} where ${starting} group by 1 order by 1`),
    staying: countOfRuns(sql`${chosen} and ${heldByOthers}`),
    stayingUnder: jsonRows<{ holdIds: string[]; count: number }>(sql`
      select array(select other from unnest(${runs.holdIds}) other where other = any(${otherIds}) order by 1) as "holdIds",
        count(*)
      from ${runs} where ${chosen} and ${runs.holdIds} && ${otherIds} group by 1 order by 2 desc, 1 limit ${REASONS_SHOWN}`),
    blocked: countOfRuns(blocked),
    evidence: doubtEvidence(world, starting),
  });

  const offered = await readOfferedAgents(orm);
  const explain = (kind: RunKind): string =>
    offered.some(({ name }) => name === kind.agent)
      ? whyUnloadable(offered, kind)
      : "No worker of this agent is connected and taking runs.";
  const stranded = (await countKinds(orm, forWorkers)).filter((kind) => !offered.some((agent) => canLoad(agent, kind)));
  const unloadable = new Map<string, ResumePreview["unloadable"][number]>();
  for (const kind of stranded) {
    const why = explain(kind);
    const key = `${kind.agent} ${why}`;
    unloadable.set(key, { agent: kind.agent, why, count: (unloadable.get(key)?.count ?? 0) + kind.count });
  }

  // Suggest a run to resume first. It is as high in its family as possible, because a child cannot be released without
  // its parent.
  const [first] = await orm
    .select({ id: runs.id, agent: runs.agent })
    .from(runs)
    .where(and(starting, eq(shownStatus(world), "paused"), or(isAttached, not(anyOf(stranded.map(ofKind))))))
    .orderBy(sql`cardinality(${runs.ancestorIds})`, asc(runs.createdAt))
    .limit(1);

  const sumOf = (figure: "effects" | "attached" | "attachedEffects") =>
    found.starting.reduce((sum, ofAgent) => sum + ofAgent[figure], 0);
  return {
    starting: found.starting.map(({ agent, count }) => ({ agent, count })),
    first: first ?? null,
    effects: await readHeldEffects(caller, forWorkers),
    effectCount: sumOf("effects") - sumOf("attachedEffects"),
    attached: {
      count: sumOf("attached"),
      effects: sumOf("attachedEffects") > 0 ? await readHeldEffects(caller, sql`${starting} and ${isAttached}`) : [],
      effectCount: sumOf("attachedEffects"),
    },
    unloadable: [...unloadable.values()],
    doubts: summariseDoubts(runsInDoubt(found.evidence, world.holds), REASONS_SHOWN),
    lifting: lifting.map(briefOf),
    staying: {
      count: found.staying,
      groups: found.stayingUnder.flatMap(({ holdIds, count }) => {
        const [newest, ...rest] = others
          .filter(({ id }) => holdIds.includes(id))
          .toSorted((a, b) => b.createdAt - a.createdAt);
        return newest ? { count, hold: briefOf(newest), otherHolds: rest.length } : [];
      }),
    },
    blocked: {
      count: found.blocked,
      runs: found.blocked ? await readSummaries(orm, world, { where: blocked, limit: REASONS_SHOWN }) : [],
    },
  };
}

async function readHeldEffects(caller: Caller, ofRuns: SQL): Promise<ResumePreview["effects"]> {
  const atGate = sql`${operations.runId} in (select id from ${runs} where ${runs.heldEffects} > 0 and ${ofRuns})`;
  const held = await caller.db.orm
    .select()
    .from(operations)
    .innerJoin(runs, eq(runs.id, operations.runId))
    .where(and(eq(operations.status, "held"), eq(operations.kind, "effect"), atGate))
    .orderBy(asc(operations.createdAt), asc(operations.id))
    .limit(EFFECTS_SHOWN);
  const shown: ResumePreview["effects"] = [];
  for (const { runs: run, operations: operation } of held) {
    for (const effect of await showEffects(caller, run, [operation])) shown.push({ agent: run.agent, effect });
  }
  return shown;
}
