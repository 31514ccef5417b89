import type { ItemOf } from "@/lib/domain/engine/run/batch-item";
import { Refusal } from "@/lib/domain/engine/run/batch-item";
import { createRun } from "@/lib/domain/engine/run/create";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { childIdOf } from "@/lib/domain/engine/run/ids";
import { addToJournal, journalledAnswer, operationFor, recordEnd } from "@/lib/domain/engine/run/journal";
import { proveProgress } from "@/lib/domain/engine/run/resume";
import { type Actor, mayWorkFor } from "@/lib/domain/shared/actors";
import { type Answer, encode } from "@/sdk/src/protocol";

/** Each run's row lists its ancestors, so an agent that spawns itself without end must be stopped somewhere. */
const MAX_DEPTH = 64;

export function spawn(draft: RunDraft, { key, agent, input, trace }: ItemOf<"spawn">, sender: Actor): Answer {
  const { run, now } = draft;
  const operation = operationFor(draft, key, "spawn");
  const recorded = journalledAnswer(draft, operation);
  if (recorded) return recorded;
  // Spawning gives an agent any input and reads its result, so the token must be allowed to work for that agent.
  if (!mayWorkFor(sender, agent))
    throw new Refusal(
      `The worker's token may not work for "${agent}", so it cannot spawn a run of it. Give the worker a token that lists it, from the dashboard's Tokens page.`,
    );
  if (run.ancestorIds.length >= MAX_DEPTH)
    throw new Refusal(`Runs may nest ${MAX_DEPTH} deep, and "${key}" would go deeper.`);

  const childId = childIdOf(run, key);
  if (!draft.childStatuses.has(childId)) {
    const { labels, isDrill, startedBy } = run;
    draft.changes.children.push(
      createRun(draft.world, { id: childId, agent, input, labels, isDrill, startedBy, trace, parent: run }),
    );
    draft.childStatuses.set(childId, { status: "queued", failure: null, result: undefined });
  }
  run.hasChildren = true;
  run.journalEffects += 1;
  const answer = addToJournal(
    draft,
    operation,
    { value: encode(childId) },
    { childId, label: agent, startedAt: now, durationMs: 0 },
  );
  recordEnd(draft, operation);
  proveProgress(draft);
  return answer;
}
