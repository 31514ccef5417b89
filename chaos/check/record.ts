import { isDeepStrictEqual } from "node:util";
import type { EventView } from "@/lib/domain/engine/model/events";
import { isFinished } from "@/sdk/src/protocol";
import { type CaseFile, groupBy, nameOf } from "./case-file";

/** Names the command or ending that an event records. */
function deedOf({ type, data, runId, holdId }: EventView): string | undefined {
  if (type === "run.started") return data.parentId === null ? `${type} ${runId}` : undefined;
  if (type === "run.completed" || type === "run.failed" || type === "run.killed") return `${type} ${runId}`;
  if (type === "message.sent") return `${type} ${data.messageId}`;
  return type === "hold.placed" || type === "hold.released" ? `${type} ${holdId}` : undefined;
}

function* checkDeeds({ evidence: { diary, events, runs } }: CaseFile): Iterable<string> {
  const deeds = [
    ...[...diary.runs].flatMap(([id, { messageIds }]) => [
      `run.started ${id}`,
      ...messageIds.map((messageId) => `message.sent ${messageId}`),
    ]),
    ...[...diary.holds.keys()].flatMap((id) => [`hold.placed ${id}`, `hold.released ${id}`]),
    ...runs.filter(({ status }) => isFinished(status)).map(({ id, status }) => `run.${status} ${id}`),
  ];
  const ofDrills = new Set(
    events.flatMap(({ type, data, holdId }) => (type === "hold.placed" && data.source === "drill" ? holdId : [])),
  );
  const recorded = groupBy(
    events.filter(({ holdId, runId }) => runId !== null || !ofDrills.has(holdId)),
    deedOf,
  );
  recorded.delete(undefined);
  for (const deed of deeds) {
    const times = recorded.get(deed)?.length ?? 0;
    if (times !== 1) yield `${deed} is in the log ${times} times`;
    recorded.delete(deed);
  }
  for (const deed of recorded.keys()) yield `${deed} is in the log, and nobody was told of it`;
}

function* checkStream(logged: EventView[], streamed: EventView[]): Iterable<string> {
  const longer = logged.length > streamed.length ? logged : streamed;
  const index = longer.findIndex((_, index) => !isDeepStrictEqual(logged[index], streamed[index]));
  if (index === -1) return;
  const name = (event: EventView | undefined) => (event ? `event ${event.id} (${event.type})` : "nothing");
  yield `the log differs from what was streamed: where it has ${name(logged[index])}, the stream gave ${name(streamed[index])}`;
}

export function* checkRecord(file: CaseFile): Iterable<string> {
  const { events, streamed, attempts } = file.evidence;
  yield* checkDeeds(file);
  for (const attempt of attempts) {
    if (!file.admissionOf(attempt)) yield `${nameOf(attempt)} reached the ledger, and its admission is not in the log`;
  }
  yield* checkStream(events, streamed);
}
