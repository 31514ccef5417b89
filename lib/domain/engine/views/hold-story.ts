/** Who placed and ended a hold, and why, in full sentences. Reviews, exports and alerts share them. */
import { describeScopeWithAgents } from "@/lib/domain/engine/model/scope";
import type { Hold, Scope } from "@/sdk/src/protocol";

export type HoldStory = Pick<Hold, "scope" | "reason" | "source" | "placedBy" | "releasedBy" | "releaseReason">;

/** Ends a sentence with someone's reason, on one line. */
export function givingReason(reason: string): string {
  const quoted = reason.replace(/\s+/g, " ");
  return `, giving the reason “${quoted}”${/[.!?…]$/.test(quoted) ? "" : "."}`;
}

/** A scope as the object of a sentence: "the agent refunds", "run 3f2a9c1e of refunds". */
function nameScope(scope: Scope, agents: readonly string[]): string {
  const named = describeScopeWithAgents(scope, agents).replace(/^./, (initial) => initial.toLowerCase());
  return "agent" in scope || "labels" in scope || "effect" in scope ? `the ${named}` : named;
}

/** `when` follows the scope, as in "on 1 Mar 2026, 03:12:09 UTC". `agents` are those of the hold's runs. */
export function describePlacing(hold: HoldStory, agents: readonly string[], when?: string): string {
  const { scope, source, placedBy, reason } = hold;
  const who = {
    operator: placedBy.name,
    api: placedBy.name,
    alert: "An alert from Alertmanager",
    drill: "A drill",
    rule: placedBy.name,
  };
  const deed = [
    who[source],
    "effect" in scope ? "held" : "paused",
    nameScope(scope, agents),
    source === "api" && "through the API",
    when,
  ];
  // A drill's reason only says that it is a drill.
  const why = source === "drill" ? "." : reason ? givingReason(reason) : ", and gave no reason.";
  // A rule's reason is its evidence, in full sentences.
  return deed.filter(Boolean).join(" ") + (source === "rule" ? `.${reason ? ` ${reason}` : ""}` : why);
}

/** Null while the hold stands. `when` is as in "after 3 min". */
export function describeEnding(hold: Omit<HoldStory, "scope" | "reason" | "placedBy">, when: string): string | null {
  const { source, releasedBy, releaseReason } = hold;
  if (!releasedBy) return null;
  if (releasedBy.kind !== "system")
    return `${releasedBy.name} released the hold ${when}${releaseReason ? givingReason(releaseReason) : "."}`;
  if (source === "drill" && !releaseReason) return `The drill released the hold ${when}.`;
  // The server's own reasons are full sentences.
  return `The hold ended by itself ${when}.${releaseReason ? ` ${releaseReason}` : ""}`;
}
