import { eq, sql } from "drizzle-orm";
import { uuidArray } from "@/db/bulk";
import { operations, payloads, runs, streamParts } from "@/db/schema";
import { runOperations } from "@/lib/contract/engine/runs";
import { changeSession } from "@/lib/domain/engine/run/attached-effects";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { isOverForGood } from "@/lib/domain/engine/ways/run-ways";
import { refOf } from "@/lib/domain/shared/actors";
import { withDescendants } from "@/lib/services/engine/queries/filters";
import { noSuchRun } from "@/lib/services/engine/queries/runs";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Run } from "@/sdk/src/protocol";
import { getRun } from "./read";

function requireErasable({ run, leases }: RunDraft, who: string): void {
  if (run.finishedAt === null) {
    throw new ServiceError("wrong_state", `Only a finished run can be erased, and ${who} is ${run.status}.`);
  }
  if (leases.some(({ status }) => status === "held")) {
    throw new ServiceError(
      "wrong_state",
      `A lease of ${who} is still held, and its payloads are needed to give it back. Try again when it has been given back or has expired.`,
    );
  }
}

/** Deletes what the run's code made or was given. Its timeline stays. Erasing again changes nothing. */
export async function eraseRun(caller: Caller, given: unknown): Promise<Run> {
  authorise(caller, "administer");
  const input = parse(runOperations.eraseRun.input, given);
  const { runId } = input;
  await transactCommand(caller, "shared", { name: "eraseRun", input }, async (unit) => {
    const drafts = await unit.lockRuns(input.withDescendants ? withDescendants([runId]) : eq(runs.id, runId));
    const root = drafts.find(({ run }) => run.id === runId);
    if (!root) throw noSuchRun(runId);
    for (const draft of drafts) requireErasable(draft, draft === root ? "this one" : `its descendant ${draft.run.id}`);
    const [parent] = root.run.parentId ? await unit.tx.select().from(runs).where(eq(runs.id, root.run.parentId)) : [];
    if (parent && !isOverForGood(parent)) {
      throw new ServiceError(
        "wrong_state",
        `Its parent is ${parent.status}, and may still need its result. Erase it once the parent has completed, been killed or been erased.`,
      );
    }
    for (const draft of drafts.filter(({ run }) => run.erasedAt === null)) {
      draft.run.erasedAt = draft.now;
      // Each of these has a fingerprint, and a finished run has nobody left to tell.
      changeSession(draft, { untoldRejections: [] });
      // Its trail is made of fingerprints too.
      if (draft.run.meter) draft.run.meter = { ...draft.run.meter, trail: undefined };
      draft.record("run.erased", { reason: input.reason }, { actor: refOf(caller.actor) });
    }
    const ofErasedRuns = sql`run_id = any(${uuidArray(drafts.map(({ run }) => run.id))})`;
    await unit.tx.delete(payloads).where(ofErasedRuns);
    await unit.tx.update(streamParts).set({ content: null }).where(sql`${ofErasedRuns} and content is not null`);
    // A fingerprint is a hash of an effect's details, and short details could be guessed from it.
    await unit.tx.update(operations).set({ fingerprint: null }).where(sql`${ofErasedRuns} and fingerprint is not null`);
  });
  return getRun(caller, { runId });
}
