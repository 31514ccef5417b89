import type { EventView } from "@/lib/contract/engine/events";
import { type EvidenceIndex, lastedThrough, type Period } from "./evidence-index";

/** The pauses from which a run was released, and did not come back because something blocked it since they began. */
function* stuckResumesOf(events: EventView[]): Iterable<string> {
  const blockers = new Set<string>();
  let resuming: string | undefined;
  for (const { type, data } of events) {
    if (type === "pause.requested") blockers.clear();
    if (type === "pause.requested" || type === "resume.succeeded") resuming = undefined;
    if (type === "pause.released") resuming = data.pauseId;
    if (type === "run.blocked") blockers.add(data.code);
    if (type === "run.unblocked") blockers.delete(data.code);
    if (resuming && blockers.size > 0) yield resuming;
  }
}

export function stuckResumes(indexed: EvidenceIndex): { runId: string | null; pauseId: string }[] {
  return [...indexed.eventsByRun].flatMap(([runId, events]) =>
    [...new Set(stuckResumesOf(events))].map((pauseId) => ({ runId, pauseId })),
  );
}

function* checkFailures(indexed: EvidenceIndex): Iterable<string> {
  const failed = new Set(
    indexed.evidence.events.flatMap(({ type, data }) => (type === "resume.failed" ? data.pauseId : [])),
  );
  for (const { runId, pauseId } of stuckResumes(indexed)) {
    if (!failed.has(pauseId)) yield `run ${runId} was resumed and did not come back, and no failed resume is on record`;
  }
}

/** No operator resolves a failed resume in a chaos run, so it counts against its agent until the end. */
function* troublesOf(events: EventView[]): Iterable<Period & { what: string }> {
  for (const from of events) {
    if (from.type === "resume.failed") yield { from, what: "had an unresolved failed resume" };
    if (from.type !== "run.blocked") continue;
    const endsIt = ({ id, type, data }: EventView) =>
      id > from.id && (type === "run.killed" || (type === "run.unblocked" && data.code === from.data.code));
    yield { from, until: events.find(endsIt), what: "was blocked" };
  }
}

function* checkVerdicts(indexed: EvidenceIndex): Iterable<string> {
  const { runs, observations } = indexed.evidence;
  for (const sighting of observations.verdicts.filter(({ verdict }) => verdict === "trusted")) {
    for (const { id, agent } of runs.filter(({ agent }) => agent === sighting.agent)) {
      const trouble = [...troublesOf(indexed.eventsByRun.get(id) ?? [])].find((each) => lastedThrough(each, sighting));
      if (trouble) yield `${agent} was shown as trusted while run ${id} ${trouble.what}`;
    }
  }
}

export function* checkTrust(indexed: EvidenceIndex): Iterable<string> {
  yield* checkFailures(indexed);
  yield* checkVerdicts(indexed);
}
