import type { Agent } from "../agent/types.ts";
import { nameIn } from "../protocol/index.ts";
import type { Named } from "./replay.ts";

/**
 * Says which journalled operation a replay did not ask for, and what it asked for instead. Viewers and alerts get this
 * text, so it holds no arguments. The server adds those for the people who may see them.
 */
export function describeMismatch(agent: Agent, skipped: Named, othersSkipped: number, instead?: Named): string {
  const more = othersSkipped > 0 ? ` (and ${othersSkipped} more)` : "";
  if (!agent.isFunction) {
    const asked = instead ? ` It asks for ctx.${instead.kind} "${instead.key}" instead.` : "";
    const advice = "A key must be the same each time a step is entered.";
    return `The step no longer asks for ctx.${skipped.kind} "${skipped.key}"${more} in its journal.${asked} ${advice}`;
  }
  const differs = instead && nameIn(instead.key) === nameIn(skipped.key) ? ", which has other arguments" : "";
  const did = instead ? `asked for the ${instead.kind} "${instead.key}"${differs}` : "ended without asking for it";
  const advice = "Read the time, random numbers and outside data through asCall, so that a replay sees the same.";
  return `The journal has the ${skipped.kind} "${skipped.key}" next${more}, but the function ${did}. ${advice}`;
}
