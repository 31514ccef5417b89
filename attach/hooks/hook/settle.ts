/** Tells the server what an event says of the tools that it admitted. */
import { type Session, throughOutage } from "@/attach/gate/session";
import type { Ending } from "@/attach/hooks/programs/program";
import type { SessionEffect } from "@/lib/contract/engine/sessions";
import { isAbout } from "./keys";

/** The agent waits for its hook, so a report outlasts only a short outage. An effect whose report is lost expires. */
const REPORT_MS = 10_000;
const WITHDRAW_MS = 5000;

function effectsEndedBy(ending: Ending, unreported: SessionEffect[]): SessionEffect[] {
  const effects = unreported.filter(({ key }) => isAbout(ending, key));
  // Those in flight come first. An earlier attempt at the same call stays unknown.
  return ending.of === "call" ? effects.slice(0, 1) : effects.filter(({ status }) => status === "in_flight");
}

export async function settle(session: Session, endings: Ending[]): Promise<void> {
  const hasOutcome = endings.some((ending) => "report" in ending);
  const signal = AbortSignal.timeout(REPORT_MS);
  const open = () => session.open(signal);
  const { id: sessionId, unreported } = await (hasOutcome ? throughOutage(open, signal) : open());
  for (const ending of endings) {
    // A held run must not end. Its conversation could be resumed as a new run, which a hold on this one would not cover.
    // Nor must one whose tools may still be at work, since a later pause would not count them.
    const mayEnd = ending.of === "session" && (ending.isExit || unreported.length === 0);
    if (mayEnd && (await session.read(0, signal)).open) return session.end(signal);
    const report = "report" in ending ? ending.report : ({ outcome: "unknown" } as const);
    const effects = effectsEndedBy(ending, unreported);
    await Promise.all(effects.map(({ effectId }) => session.report({ sessionId, effectId }, report, signal)));
  }
}

/** Gives back an admission that the agent will not use, if there is one. Its answer may have been lost. */
export async function withdraw(session: Session, key: string, result: string): Promise<void> {
  const signal = AbortSignal.timeout(WITHDRAW_MS);
  const { id: sessionId, unreported } = await session.read(0, signal);
  const effectId = unreported.find((effect) => effect.key === key && effect.status === "in_flight")?.effectId;
  if (effectId)
    await session.report({ sessionId, effectId }, { outcome: "failed", notPerformed: true, result }, signal);
}

/** Brings forward the time at which a thread's open effects become unknown. */
export async function expireWithin(session: Session, thread: string, ms: number, signal: AbortSignal): Promise<void> {
  const { id: sessionId, unreported } = await session.read(0, signal);
  const later = effectsEndedBy({ of: "thread", thread }, unreported).filter(
    ({ expiresAt }) => Date.parse(expiresAt ?? "") > Date.now() + ms,
  );
  await Promise.all(later.map(({ effectId }) => session.extend({ sessionId, effectId }, ms)));
}
