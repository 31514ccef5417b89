import { agents } from "@/db/schema";
import { abridge } from "@/lib/domain/engine/values/abridge";
import { withTag } from "@/lib/domain/engine/values/shown";
import { may } from "@/lib/domain/shared/actors";
import { maskSecrets, SECRET } from "@/lib/domain/shared/secrets";
import type { Caller } from "@/lib/services/shared/context";
import { type ActorRef, encode, type Json } from "@/sdk/src/protocol";
import { auditOpening } from "./openings";
import { readPayloads } from "./store";

export interface PayloadOwner {
  id: string;
  agent: string;
  startedBy: ActorRef;
  erasedAt: number | string | null;
}

const ERASED = { $pausepoint: "erased" };
const UNREADABLE = { $pausepoint: "unreadable" };
const NOTHING = encode(undefined);

function parseStored(text: string | undefined): unknown {
  if (text === NOTHING) return undefined;
  try {
    return text === undefined ? UNREADABLE : JSON.parse(text);
  } catch {
    return UNREADABLE;
  }
}

/**
 * Reads payloads for a caller, masked as their role requires and recorded on the audit trail. Apart from what is sent
 * to workers, no payload leaves the server in any other way. Missing payloads are left out.
 */
export async function showPayloads(caller: Caller, run: PayloadOwner, names: string[]): Promise<Map<string, unknown>> {
  const { db, actor } = caller;
  if (run.erasedAt !== null) return new Map(names.map((name) => [name, ERASED]));
  if (!may(actor.role, "readPayloads")) return new Map(names.map((name) => [name, SECRET]));
  const stored = await readPayloads(
    db.orm,
    names.map((name) => ({ runId: run.id, name })),
  );
  await auditOpening(
    caller,
    run,
    stored.filter(({ text }) => text !== NOTHING).map(({ name }) => name),
  );
  const mask =
    actor.kind === "user" && stored.length > 0 ? await maskFor(caller, run.agent) : (json: unknown): unknown => json;
  return new Map(stored.map(({ name, text }) => [name, mask(parseStored(text))]));
}

async function maskFor({ db }: Caller, agent: string): Promise<(json: unknown) => unknown> {
  const declared = await db.orm.select({ name: agents.name, declaration: agents.declaration }).from(agents);
  // Until a worker has declared the agent, nobody knows which of its fields are secret.
  if (!declared.some(({ name, declaration }) => name === agent && declaration)) return () => SECRET;
  // Every agent's names count, since values pass between parents and children.
  const names = declared.flatMap(({ declaration }) => declaration?.secrets ?? []);
  return (json) => maskSecrets(json, names);
}

/**
 * Makes JSON of a value from `showPayloads`. That gives a stored `undefined` as it is, which JSON cannot carry, so its
 * tag is put back.
 */
export function presented(shown: unknown, abridged: boolean): Json {
  const json = shown === undefined ? withTag("undefined", null) : (shown as Json);
  return abridged ? abridge(json) : json;
}
