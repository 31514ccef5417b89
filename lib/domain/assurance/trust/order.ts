import { presentReasonCodes, verdicts } from "@/lib/contract/assurance/codes";
import type { AgentTrust, TrustReason } from "@/lib/contract/assurance/trust";

type Judged = Pick<AgentTrust, "agent" | "verdict" | "reasons">;

/** Whether the reason says what is wrong at this moment, whatever the agent's past. */
export function isAboutNow({ code }: TrustReason): boolean {
  return presentReasonCodes.some((each) => each === code);
}

/** The reason that gives the agent its verdict. A milder one may be listed before it, for being about this moment. */
export function decidingReason({ verdict, reasons }: Omit<Judged, "agent">): TrustReason | undefined {
  return reasons.find((reason) => reason.verdict === verdict);
}

/** The deciding reason's next step. That is often a drill, which an unknown effect would make inconclusive. */
export function nextStepOf(judged: Omit<Judged, "agent">): string | undefined {
  const { code, nextStep } = decidingReason(judged) ?? {};
  const mustSettle = code !== "effects_unknown" && judged.reasons.some((reason) => reason.code === "effects_unknown");
  const first = "First settle each unknown effect on its run's page, or a drill of that run will be inconclusive.";
  return nextStep ? `${mustSettle ? `${first} ` : ""}${nextStep}` : undefined;
}

/**
 * The order of agents on the Trust page, in the API and on the command line: by verdict, then those with something
 * wrong at this moment, then by name. Figures play no part, since they would reorder the list with every pause.
 */
export function worstFirst(a: Judged, b: Judged): number {
  return (
    verdicts.indexOf(a.verdict) - verdicts.indexOf(b.verdict) ||
    Number(b.reasons.some(isAboutNow)) - Number(a.reasons.some(isAboutNow)) ||
    a.agent.localeCompare(b.agent, "en")
  );
}
