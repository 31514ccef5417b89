import type { EventView } from "@/lib/domain/engine/model/events";
import { type CaseFile, lastedThrough, type Spell } from "./case-file";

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

export function stuckResumes(file: CaseFile): { runId: string | null; pauseId: string }[] {
  return [...file.eventsByRun].flatMap(([runId, events]) =>
    [...new Set(stuckResumesOf(events))].map((pauseId) => ({ runId, pauseId })),
  );
}

function* checkFailures(file: CaseFile): Iterable<string> {
  const failed = new Set(
    file.evidence.events.flatMap(({ type, data }) => (type === "resume.failed" ? data.pauseId : [])),
  );
  for (const { runId, pauseId } of stuckResumes(file)) {
    if (!failed.has(pauseId)) yield `run ${runId} was resumed and did not come back, and no failed resume is on record`;
  }
}

/** Nobody resolves a failed resume here, so one stands against its agent for good. */
function* troublesOf(events: EventView[]): Iterable<Spell & { what: string }> {
  for (const from of events) {
    if (from.type === "resume.failed") yield { from, what: "had an unresolved failed resume" };
    if (from.type !== "run.blocked") continue;
    const endsIt = ({ id, type, data }: EventView) =>
      id > from.id && (type === "run.killed" || (type === "run.unblocked" && data.code === from.data.code));
    yield { from, until: events.find(endsIt), what: "was blocked" };
  }
}

function* checkVerdicts(file: CaseFile): Iterable<string> {
  const { runs, diary } = file.evidence;
  for (const sighting of diary.verdicts.filter(({ verdict }) => verdict === "trusted")) {
    for (const { id, agent } of runs.filter(({ agent }) => agent === sighting.agent)) {
      const trouble = [...troublesOf(file.eventsByRun.get(id) ?? [])].find((each) => lastedThrough(each, sighting));
      if (trouble) yield `${agent} was shown as trusted while run ${id} ${trouble.what}`;
    }
  }
}

export function* checkTrust(file: CaseFile): Iterable<string> {
  yield* checkFailures(file);
  yield* checkVerdicts(file);
}
