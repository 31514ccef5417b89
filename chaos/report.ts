import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { EventType } from "@/lib/contract/engine/events";
import type { Breaches } from "./check";
import { sightingsOverUnknowns } from "./check/doubt";
import type { Evidence } from "./check/evidence";
import { EvidenceIndex, timeOf } from "./check/evidence-index";
import { landingsOf } from "./check/guessing";
import { childrenAcrossLanguages, workByStyle } from "./check/languages";
import { pausingTrips } from "./check/limits";
import { stuckResumes } from "./check/trust";
import { faultNames } from "./faults";

const EXAMPLES = 3;

/** How much happened: a run in which little did proves little. */
export function tallyOf(evidence: Evidence) {
  const indexed = new EvidenceIndex(evidence);
  const { events, attempts, runs, observations, requests } = evidence;
  const count = (wanted: EventType) => events.filter(({ type }) => type === wanted).length;
  const resolvedBy = (by: string) =>
    events.filter(({ type, data }) => type === "effect.resolved" && data.by === by).length;
  const landed = attempts.filter(({ outcome }) => outcome === "landed");
  const late = landed.filter((attempt) => indexed.outlivedDenial(attempt));
  const repeated = [...landingsOf(attempts).values()].filter((landings) => landings.length > 1);
  const inDoubt = sightingsOverUnknowns(indexed);
  const waitsMs = [...observations.holds.values()].flatMap(({ sightings }) =>
    sightings.slice(0, 1).map(({ requestedAt, createdAt }) => Date.parse(createdAt) - Date.parse(requestedAt)),
  );
  const hungUpOn = attempts.filter(({ order, answered }) => order && !answered);
  const trips = pausingTrips(indexed);
  const onEffects = [...observations.holds].filter(([, { scope }]) => "effect" in scope);
  const stops = onEffects.map(([, { sightings }]) => sightings.filter(({ stoppedAt }) => stoppedAt !== null));
  return {
    faults: evidence.faults.length,
    requests: requests.requests,
    "requests disturbed": requests.disturbed,
    holds: observations.holds.size,
    "  that waited over 250 ms in the server": waitsMs.filter((ms) => ms > 250).length,
    "  on one effect": onEffects.length,
    "    read as stopped": stops.filter((seen) => seen.length > 0).length,
    "    with no doubt": stops.filter((seen) => seen.some(({ inDoubt }) => inDoubt === 0)).length,
    "    effects that they held": events.filter(
      ({ type, holdId }) => type === "effect.held" && onEffects.some(([id]) => id === holdId),
    ).length,
    "trips that pause": trips.length,
    "  of the shared limit": trips.filter(({ trip }) => "windowMs" in trip.data.when).length,
    "  by an attached run": trips.filter(({ trip }) => indexed.isAttached(trip.runId)).length,
    "  whose hold took over 250 ms": trips.filter(({ trip, placed }) => placed && timeOf(placed) - timeOf(trip) > 250)
      .length,
    "  that had no run left": trips.filter(({ placed }) => !placed).length,
    "replicas probed after a database fault": observations.probes.length,
    "  the longest wait for their Pauses, in ms": Math.max(0, ...observations.probes.map(({ waitedMs }) => waitedMs)),
    "run pauses": count("pause.requested"),
    "  of a run that a worker was executing": events.filter(
      ({ type, data, runId }) => type === "pause.requested" && !data.idle && !indexed.isAttached(runId),
    ).length,
    "  vouched for": evidence.vouches,
    "  overdue": count("pause.overdue"),
    "sightings of a paused run": observations.sightings.filter(({ status }) => status === "paused").length,
    "  over an unknown effect of its own": inDoubt.filter(({ sighting, effect }) => sighting.id === effect.runId)
      .length,
    "  over a descendant's": inDoubt.filter(({ sighting, effect }) => sighting.id !== effect.runId).length,
    "runs completed": count("run.completed"),
    "runs killed": count("run.killed"),
    "child runs": runs.filter(({ parentId }) => parentId !== null).length,
    "attached runs": runs.filter(({ id }) => indexed.isAttached(id)).length,
    "  their pauses that had to drain": events.filter(
      ({ type, data, runId }) => type === "pause.requested" && !data.idle && indexed.isAttached(runId),
    ).length,
    "  their effects that landed": landed.filter(({ runId }) => indexed.isAttached(runId)).length,
    "  their effects that became unknown": events.filter(
      ({ type, runId }) => type === "effect.unknown" && indexed.isAttached(runId),
    ).length,
    "messages received": count("message.received"),
    "workers lost": count("worker.lost"),
    "resumes that timed out": events.filter(({ type, data }) => type === "run.blocked" && data.code === "resume_failed")
      .length,
    "resumes that got stuck": stuckResumes(indexed).length,
    "verdicts of trusted": observations.verdicts.filter(({ verdict }) => verdict === "trusted").length,
    "payments hung up on": hungUpOn.length,
    "  that had landed": hungUpOn.filter(({ outcome }) => outcome === "landed").length,
    "effects landed": landed.length,
    "effects held at the gate": count("effect.held"),
    "effects that became unknown": count("effect.unknown"),
    "  settled by reconcile": resolvedBy("reconcile"),
    "  settled by an operator": resolvedBy("operator"),
    "  settled by a late result": resolvedBy("late_result"),
    "leaks shown": events.filter(({ type, data }) => type === "write.strayed" && data.leaked).length,
    "effects that landed after reconcile said no": late.length,
    "effects that landed twice": repeated.length,
    "tokens counted": evidence.usageByAgent.reduce((sum, { total }) => sum + total.inputTokens + total.outputTokens, 0),
    events: events.length,
  };
}

export function formatReport(evidence: Evidence, breaches: Breaches): string {
  const row = (name: string, value: number | string) => `  ${name.padEnd(46)}${String(value).padStart(12)}`;
  const verdicts = Object.entries(breaches).flatMap(([name, found]) => [
    row(name, found.length === 0 ? "held" : `${found.length} BREACHES`),
    ...found.slice(0, EXAMPLES).map((breach) => `      ${breach}`),
  ]);
  const indexed = new EvidenceIndex(evidence);
  const work = workByStyle(indexed).flatMap(({ style, completed, landed, unknown, pauses }) => [
    row(`runs completed in ${style}`, completed),
    row("  effects landed", landed),
    row("  effects that became unknown", unknown),
    row("  pauses of a run that was executing", pauses),
  ]);
  const families = Object.entries(childrenAcrossLanguages(indexed)).map(([language, children]) =>
    row(`children of ${language} in the other language`, children),
  );
  return [
    "Faults",
    ...faultNames.map((name) => row(name, evidence.faults.filter((fault) => fault === name).length)),
    "What happened",
    ...Object.entries(tallyOf(evidence)).map(([name, value]) => row(name, value)),
    "Languages",
    ...(evidence.hasPython ? [...work, ...families] : ["  No worker was in Python."]),
    "Guarantees",
    ...verdicts,
  ].join("\n");
}

/** A seed repeats the faults but not the timing, so a failure may not come again. Gives the folder. */
export function keepEvidence(seed: string, evidence: Evidence, breaches: Breaches): string {
  const folder = join(import.meta.dirname, "../.cache/chaos", encodeURIComponent(`seed-${seed}`));
  const { events, streamed, attempts, denials, deliveries, freezes, grants, runs, observations, output } = evidence;
  const { holds, sightings, verdicts, probes } = observations;
  const lists = {
    events,
    streamed,
    attempts,
    denials,
    deliveries,
    freezes,
    grants,
    runs,
    usageByAgent: evidence.usageByAgent,
    holds: [...holds],
    sightings,
    verdicts,
    probes,
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, items] of Object.entries(lists)) {
    writeFileSync(join(folder, `${name}.jsonl`), items.map((item) => `${JSON.stringify(item)}\n`).join(""));
  }
  writeFileSync(join(folder, "breaches.json"), JSON.stringify(breaches, null, 2));
  writeFileSync(join(folder, "output.log"), output);
  return folder;
}
