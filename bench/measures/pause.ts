import { setTimeout } from "node:timers/promises";
import { withDeployment } from "@/bench/harness/deployment";
import { watchEvents } from "@/bench/harness/events";
import { latencyFigures, type Measure } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";
import type { DatabaseKind } from "@/test/support/database";

const WARM_UP_ROUNDS = 3;

export function timePauses(database: DatabaseKind, runs: number, rounds: number, worker?: string) {
  return withDeployment({ database }, async ({ server, client, addWorker, startRuns }) => {
    const events = await watchEvents(server);
    const started = events.next("checkpoint.saved", runs);
    await addWorker(worker);
    await startRuns(runs, "long-call");
    await started;

    const pausesMs: number[] = [];
    const resumesMs: number[] = [];
    for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
      // Uneven rests, so that the requests do not fall in step with the server's polls.
      await setTimeout(100 + Math.random() * 200);
      const heldAt = performance.now();
      const [pausedAt, hold] = await Promise.all([events.next("pause.stopped", runs), client.pause({ all: true })]);
      const { counts } = await client.hold(hold.id);
      if (counts.paused !== runs) throw new Error(`Only ${counts.paused} of ${runs} runs were paused`);

      const releasedAt = performance.now();
      const [resumedAt] = await Promise.all([events.next("resume.succeeded", runs), client.resume(hold.id)]);
      pausesMs.push(pausedAt - heldAt);
      resumesMs.push(resumedAt - releasedAt);
    }
    events.close();
    return { pausesMs: pausesMs.slice(WARM_UP_ROUNDS), resumesMs: resumesMs.slice(WARM_UP_ROUNDS) };
  });
}

async function pauseAndResume(database: DatabaseKind, runs: number, rounds: number, p95AtMost: number) {
  const { pausesMs, resumesMs } = await timePauses(database, runs, rounds);
  const fleet = runs === 1 ? "1 run" : `${runs} runs`;
  return [
    ...latencyFigures(`hold request to paused, ${fleet}, 60 s call in flight`, pausesMs, p95AtMost),
    ...latencyFigures(`release request to new work stored, ${fleet}`, resumesMs),
  ];
}

export const pause: Measure = {
  name: "pause",
  run: async (database) => [
    ...(await pauseAndResume(database, 1, sized(60, 3), 100)),
    ...(await pauseAndResume(database, 200, sized(20, 1), 1000)),
  ],
};
