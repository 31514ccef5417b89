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
