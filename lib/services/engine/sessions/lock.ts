import { eq } from "drizzle-orm";
import { runs } from "@/db/schema";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import { changeSession } from "@/lib/domain/engine/run/attached-effects";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { mayWorkFor } from "@/lib/domain/shared/actors";
import type { LockOptions } from "@/lib/services/engine/transaction/lock-runs";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";

export function noSuchSession(sessionId: string): ServiceError {
  return new ServiceError("not_found", `There is no session ${sessionId}. Open one with POST /sessions.`);
}

/** A worker's run, and a run of an agent that the token does not list, look the same as one that does not exist. */
export function isSessionOf({ actor }: Caller, run: Pick<RunRecord, "agent" | "session">): boolean {
  return run.session !== null && mayWorkFor(actor, run.agent);
}

export function noteSeen(draft: RunDraft): void {
  if (draft.run.finishedAt === null) changeSession(draft, { lastSeenAt: draft.now });
}

/** Locks the caller's attached run, and notes that its agent has been heard from. */
export async function lockSession(
  caller: Caller,
  unit: UnitOfWork,
  sessionId: string,
  options?: LockOptions,
): Promise<RunDraft> {
  const [draft] = await unit.lockRuns(eq(runs.id, sessionId), options);
  if (!draft || !isSessionOf(caller, draft.run)) throw noSuchSession(sessionId);
  noteSeen(draft);
  return draft;
}
