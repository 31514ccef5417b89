import type { Sql, TransactionSql } from "postgres";

/** Every backend keeps each prepared statement in memory, so their number is bounded. */
const MOST_PREPARED = 300;
const MOST_COUNTED = 2000;
const USES_BEFORE_PREPARING = 5;

type Unsafe = (text: string, parameters?: unknown[], options?: object) => unknown;

/** Makes the client and its transactions prepare the statements that they send again and again. Drizzle never does. */
export function prepareOftenUsed(client: Sql): void {
  const prepared = new Set<string>();
  const uses = new Map<string, number>();

  function shouldPrepare(text: string): boolean {
    if (prepared.has(text)) return true;
    if (prepared.size === MOST_PREPARED) return false;
    if (uses.size === MOST_COUNTED) uses.clear();
    const count = (uses.get(text) ?? 0) + 1;
    uses.set(text, count);
    if (count >= USES_BEFORE_PREPARING) prepared.add(text);
    return prepared.has(text);
  }

  function adapt<Handle extends Sql | TransactionSql>(handle: Handle): Handle {
    const send = handle.unsafe as Unsafe;
    const unsafe: Unsafe = (text, parameters) =>
      send(text, parameters, shouldPrepare(text) ? { prepare: true, simple: false } : {});
    return Object.assign(handle, { unsafe });
  }

  const begin = client.begin.bind(client);
  Object.assign(adapt(client), { begin: (work: (tx: TransactionSql) => unknown) => begin((tx) => work(adapt(tx))) });
}
