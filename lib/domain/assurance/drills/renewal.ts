/** Which schedules keep an agent's proof from lapsing. Trust, the calendar and the list of schedules all ask here. */
import type { DrillKind } from "@/lib/contract/assurance/codes";
import type { DrillSchedule, LeftOut } from "@/lib/contract/assurance/drill-schedules";
import type { AgentTrust } from "@/lib/contract/assurance/trust";
import { nameOfKind } from "./view";

export type DrillSubject = Pick<AgentTrust, "hasDrillInput" | "attachedOnly">;

/** Why a drill of this kind is refused outright. Null if it is not. */
export function whyRefused(kind: DrillKind, { attachedOnly }: DrillSubject): string | null {
  if (!attachedOnly || kind === "live") return null;
  const lacks = kind === "synthetic" ? "no worker to start a run on" : "no checkpoint to load";
  return `An attached agent has ${lacks}, so only a live drill can test it.`;
}

/** Why no drill of this kind can run until the agent's code changes. Null if one can. */
export function whyCannotRun(kind: DrillKind, subject: DrillSubject): string | null {
  const noInput = "No drill input is declared. Add one to the agent's definition, or use a live drill.";
  return whyRefused(kind, subject) ?? (kind === "synthetic" && !subject.hasDrillInput ? noInput : null);
}

/** A dry resume pauses nothing, so it proves nothing. */
export function canProve(kind: DrillKind, subject: DrillSubject): boolean {
  return kind !== "restore" && whyCannotRun(kind, subject) === null;
}

type ScheduleFacts = Pick<DrillSchedule, "kind" | "suspended">;

/**
 * Why an agent gets no new schedule of this kind when many are scheduled at once. `schedules` are its own. An agent
 * that has one already is left alone, which is what makes the request safe to repeat.
 */
export function whyLeftOut(
  kind: DrillKind,
  subject: DrillSubject,
  schedules: ScheduleFacts[],
): Omit<LeftOut, "agent"> | null {
  const ofKind = schedules.filter((schedule) => schedule.kind === kind);
  const cannotRun = whyCannotRun(kind, subject);
  if (cannotRun) return { code: subject.attachedOnly ? "attached" : "no_drill_input", message: cannotRun };
  if (ofKind.some(({ suspended }) => !suspended))
    return { code: "already_scheduled", message: `A schedule of ${nameOfKind(kind)}s exists already.` };
  if (ofKind.length > 0)
    return { code: "suspended", message: `A schedule of ${nameOfKind(kind)}s is suspended. Activate it instead.` };
  return null;
}

/** A proof that lapses, or has lapsed, before the next drill that could renew it. */
export function lapsesFirst(lapsesAt: number, nextDrillAt: number | null, now: number): boolean {
  return nextDrillAt === null || Math.max(nextDrillAt, now) > lapsesAt;
}
