import { isDeepStrictEqual } from "node:util";
import type { EventView } from "@/lib/contract/engine/events";
import { isFinished } from "@/sdk/src/protocol";
import { type EvidenceIndex, groupBy, nameOf } from "./evidence-index";

/** Names the command or ending that an event records. */
function actionOf({ type, data, runId, holdId }: EventView): string | undefined {
  if (type === "run.started") return data.parentId === null ? `${type} ${runId}` : undefined;
  if (type === "run.completed" || type === "run.failed" || type === "run.killed") return `${type} ${runId}`;
  if (type === "message.sent") return `${type} ${data.messageId}`;
  return type === "hold.placed" || type === "hold.released" ? `${type} ${holdId}` : undefined;
}

function* checkActions(indexed: EvidenceIndex): Iterable<string> {
  const { observations, events, runs } = indexed.evidence;
  // A request to open a session that arrives again after the session's end opens another, which nobody is told of.
  const startedIds = new Set([
    ...observations.runs.keys(),
    ...runs.map(({ id }) => id).filter((id) => indexed.isAttached(id)),
  ]);
  const actions = [
    ...[...startedIds].map((id) => `run.started ${id}`),
    ...[...observations.runs.values()].flatMap(({ messageIds }) => messageIds.map((id) => `message.sent ${id}`)),
    ...[...observations.holds.keys()].flatMap((id) => [`hold.placed ${id}`, `hold.released ${id}`]),
    ...runs.filter(({ status }) => isFinished(status)).map(({ id, status }) => `run.${status} ${id}`),
  ];
  const ofDrills = new Set(
    events.flatMap(({ type, data, holdId }) => (type === "hold.placed" && data.source === "drill" ? holdId : [])),
  );
  const recorded = groupBy(
    events.filter(({ holdId, runId }) => runId !== null || !ofDrills.has(holdId)),
    actionOf,
  );
  recorded.delete(undefined);
  for (const action of actions) {
    const times = recorded.get(action)?.length ?? 0;
    if (times !== 1) yield `${action} is in the log ${times} times`;
    recorded.delete(action);
  }
  for (const action of recorded.keys()) yield `${action} is in the log, and nobody was told of it`;
}

function* checkStream(logged: EventView[], streamed: EventView[]): Iterable<string> {
  const longer = logged.length > streamed.length ? logged : streamed;
  const index = longer.findIndex((_, index) => !isDeepStrictEqual(logged[index], streamed[index]));
  if (index === -1) return;
  const name = (event: EventView | undefined) => (event ? `event ${event.id} (${event.type})` : "nothing");
  yield `the log differs from what was streamed: where it has ${name(logged[index])}, the stream gave ${name(streamed[index])}`;
}

export function* checkRecord(indexed: EvidenceIndex): Iterable<string> {
  const { events, streamed, attempts } = indexed.evidence;
  yield* checkActions(indexed);
  for (const attempt of attempts) {
    if (!indexed.admissionOf(attempt))
      yield `${nameOf(attempt)} reached the ledger, and its admission is not in the log`;
  }
  yield* checkStream(events, streamed);
}
