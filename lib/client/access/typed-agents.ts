import { EVERY_AGENT } from "@/lib/contract/shared/codes";
import { spellingOf } from "@/lib/domain/shared/spelling";

/**
 * Reads the agents that were typed for a token. A name that no worker has declared is kept, because a new agent's worker
 * needs its token before it can declare anything. `declared` is undefined while it is not known.
 */
export function readTypedAgents(text: string, declared: string[] | undefined): { agents: string[]; warning: string } {
  const typed = [...new Set(text.split(/[\s,]+/).filter(Boolean))];
  if (!declared) return { agents: typed, warning: "" };
  const spelt = (name: string) => spellingOf(name, declared) ?? name;
  const agents = [...new Set(typed.map(spelt))];
  const notes = typed.filter((name) => spelt(name) !== name).map((name) => `"${name}" is taken as "${spelt(name)}".`);
  const unknown = agents.filter((name) => name !== EVERY_AGENT && !declared.includes(name));
  if (unknown.length > 0) {
    const names = unknown.map((name) => `"${name}"`).join(" or ");
    notes.push(
      `No worker has declared ${names}, and no such agent has attached. That is fine for a new agent, but check the spelling.`,
    );
  }
  return { agents, warning: notes.join(" ") };
}
