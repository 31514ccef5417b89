import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { EventType } from "@/lib/domain/events";
import type { Breaches } from "./check";
import { CaseFile } from "./check/case-file";
import type { Evidence } from "./check/evidence";
import { faultNames } from "./faults";

const EXAMPLES = 3;

/** How much happened: a run in which little did proves little. */
export function tallyOf(evidence: Evidence) {
  const file = new CaseFile(evidence);
  const { events, attempts, runs, diary, requests } = evidence;
  const count = (wanted: EventType) => events.filter(({ type }) => type === wanted).length;
  const resolvedBy = (by: string) =>
    events.filter(({ type, data }) => type === "effect.resolved" && data.by === by).length;
  const landed = attempts.filter(({ outcome }) => outcome === "landed");
  const late = landed.filter((attempt) => file.isOrphan(attempt) && file.outlivedDenial(attempt));
  const repeated = [...file.attemptsByEffect.values()].filter(
    (tries) => tries.filter(({ outcome }) => outcome === "landed").length > 1,
  );
  return {
    faults: evidence.faults.length,
    requests: requests.requests,
    "requests disturbed": requests.disturbed,
    holds: diary.holds.size,
    "run pauses": count("pause.requested"),
    "  of a run that a worker was executing": events.filter(
      ({ type, data }) => type === "pause.requested" && !data.idle,
    ).length,
    "  overdue": count("pause.overdue"),
    "sightings of a paused run": diary.sightings.filter(({ status }) => status === "paused").length,
    "runs completed": count("run.completed"),
    "runs killed": count("run.killed"),
    "child runs": runs.filter(({ parentId }) => parentId !== null).length,
    "messages received": count("message.received"),
    "workers lost": count("worker.lost"),
    "resumes that timed out": events.filter(({ type, data }) => type === "run.blocked" && data.code === "resume_failed")
      .length,
    "effects landed": landed.length,
    "effects held at the gate": count("effect.held"),
    "effects that became unknown": count("effect.unknown"),
    "  settled by reconcile": resolvedBy("reconcile"),
    "  settled by an operator": resolvedBy("operator"),
    "  settled by a late result": resolvedBy("late_result"),
    "leaks shown": events.filter(({ type, data }) => type === "write.strayed" && data.leaked).length,
    "effects that landed after reconcile said no": late.length,
    "effects that landed twice": repeated.length,
    events: events.length,
  };
}

export function formatReport(evidence: Evidence, breaches: Breaches): string {
  const row = (name: string, value: number | string) => `  ${name.padEnd(46)}${String(value).padStart(12)}`;
  const verdicts = Object.entries(breaches).flatMap(([name, found]) => [
    row(name, found.length === 0 ? "held" : `${found.length} BREACHES`),
    ...found.slice(0, EXAMPLES).map((breach) => `      ${breach}`),
  ]);
  return [
    "Faults",
    ...faultNames.map((name) => row(name, evidence.faults.filter((fault) => fault === name).length)),
    "What happened",
    ...Object.entries(tallyOf(evidence)).map(([name, value]) => row(name, value)),
    "Guarantees",
    ...verdicts,
  ].join("\n");
}

/** A seed repeats the faults but not the timing, so a failure may not come again. Gives the folder. */
export function keepEvidence(seed: string, evidence: Evidence, breaches: Breaches): string {
  const folder = join(import.meta.dirname, "../.cache/chaos", encodeURIComponent(`seed-${seed}`));
  const { events, streamed, attempts, denials, runs, diary, output } = evidence;
  const lists = { events, streamed, attempts, denials, runs, holds: [...diary.holds], sightings: diary.sightings };
  mkdirSync(folder, { recursive: true });
  for (const [name, items] of Object.entries(lists)) {
    writeFileSync(join(folder, `${name}.jsonl`), items.map((item) => `${JSON.stringify(item)}\n`).join(""));
  }
  writeFileSync(join(folder, "breaches.json"), JSON.stringify(breaches, null, 2));
  writeFileSync(join(folder, "output.log"), output);
  return folder;
}
