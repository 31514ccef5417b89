import type { PgColumn } from "drizzle-orm/pg-core";
import type { Executor } from "@/db/database";
import { agents, drills, holds, runs } from "@/db/schema";
import { spellingOf } from "@/lib/domain/shared/spelling";
import { expandId } from "@/lib/services/shared/short-ids";

type Spell = (executor: Executor, typed: string) => Promise<string | undefined>;

const idIn =
  (column: PgColumn): Spell =>
  (executor, typed) =>
    expandId(executor, column, typed);

const agentName: Spell = async (executor, typed) =>
  spellingOf(
    typed,
    (await executor.select({ name: agents.name }).from(agents)).map(({ name }) => name),
  );

const sections = new Map<string, Spell>([
  ["runs", idIn(runs.id)],
  ["holds", idIn(holds.id)],
  ["drills", idIn(drills.id)],
  ["agents", agentName],
  ["trust", agentName],
]);

/**
 * The path of the page that was meant by one with a short id, or with an agent's name in another letter case. Pages,
 * alerts and the command line all print short ids, and people put them into the address bar.
 */
export async function properPathOf(executor: Executor, path: string): Promise<string> {
  const [, section = "", typed = "", ...rest] = path.split("/");
  const spelt = typed && (await sections.get(section)?.(executor, typed));
  return spelt ? ["", section, spelt, ...rest].join("/") : path;
}
