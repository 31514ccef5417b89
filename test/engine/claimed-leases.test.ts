import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { events, leases } from "@/db/schema";
import { leasesClaimedAt } from "@/lib/services/engine/runs/rewind";
import { createDatabase } from "@/test/support/database";

test("a migration's checkpoint after a rewind has the rewind's leases, and not one that was still being let go", async () => {
  const db = await (await createDatabase()).open();
  const runId = randomUUID();
  const lease = { runId, agent: "a", status: "released", ttlMs: 1000, onPause: "keep", givenUp: false, expiresAt: 0 };
  await db.orm.insert(leases).values(["kept", "given-up"].map((id) => ({ ...lease, id, name: id })));
  const log = [
    ["lease.changed", { leaseId: "kept", status: "held" }],
    ["checkpoint.saved", { number: 1, cause: "step" }],
    ["lease.changed", { leaseId: "given-up", status: "held" }],
    ["checkpoint.saved", { number: 2, cause: "step" }],
    ["run.rewound", { checkpoint: 1, leaseIds: ["kept"] }],
    ["lease.changed", { leaseId: "given-up", status: "released" }],
    ["checkpoint.saved", { number: 3, cause: "migration" }],
  ];
  await db.orm.insert(events).values(log.map(([type, data]) => ({ type, data, runId, at: 0 })));
  const claimedAt = async (number) => (await leasesClaimedAt(db.orm, runId, number)).map(({ id }) => id).sort();
  expect([await claimedAt(1), await claimedAt(2), await claimedAt(3)]).toEqual([
    ["kept"],
    ["given-up", "kept"],
    ["kept"],
  ]);
  await db.close();
});
