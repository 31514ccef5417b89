import { compare, withLedger } from "@/bench/contest/compare";
import type { Contender, Fleet } from "@/bench/contest/contender";
import { createMeter } from "@/bench/contest/meter";
import { MESSAGE_BYTES } from "@/bench/contest/workload";
import type { Figure, Measure } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";

const LENGTHS = sized([300, 3000], [10, 100]);

/** Every table of the system, with its indexes and without its dead rows. */
async function storedBytes(fleet: Fleet): Promise<number> {
  await fleet.sql("vacuum full");
  const [total] = await fleet.sql<{ bytes: number }>(
    "select sum(pg_total_relation_size(relid))::float8 as bytes from pg_stat_user_tables",
  );
  return Number(total?.bytes);
}

async function write(fleet: Fleet, steps: number): Promise<void> {
  await fleet.start(1, { kind: "transcript", steps });
  await fleet.completed();
}

async function trial(contender: Contender) {
  const meter = createMeter();
  const measure = async (fleet: Fleet) => {
    // A first run takes the first page of each table and index, which is no cost of a transcript.
    await write(fleet, 2);
    const costs = [];
    let stored = await storedBytes(fleet);
    for (const steps of LENGTHS) {
      const before = { stored, sent: meter.sentBytes() };
      await write(fleet, steps);
      const sent = meter.sentBytes() - before.sent;
      stored = await storedBytes(fleet);
      costs.push({ steps, stored: stored - before.stored, sent });
    }
    return { costs };
  };
  return withLedger(contender, measure, meter.route).finally(meter.close);
}

export const transcript: Measure = {
  name: "transcript",
  async run(database) {
    const { ours, all } = await compare(database, trial);
    return all.flatMap((result) =>
      result.costs.flatMap(({ steps, stored, sent }) => {
        const finalMB = (steps * MESSAGE_BYTES) / 1e6;
        const figure = (what: string, bytes: number): Figure => ({
          what: `${result.name}: ${what}, for ${steps} steps and ${finalMB.toFixed(2)} MB of transcript`,
          value: bytes / 1e6,
          unit: "MB",
          target: result === ours ? { atMost: 3 * finalMB } : undefined,
        });
        return [figure("stored", stored), figure("sent by the worker", sent)];
      }),
    );
  },
};
