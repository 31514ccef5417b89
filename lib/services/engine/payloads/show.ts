import { agents } from "@/db/schema";
import type { Story } from "@/lib/contract/engine/story";
import { abridge } from "@/lib/domain/engine/values/abridge";
import { withTag } from "@/lib/domain/engine/values/shown";
import { may } from "@/lib/domain/shared/actors";
import { maskSecrets, SECRET } from "@/lib/domain/shared/secrets";
import type { Caller } from "@/lib/services/shared/context";
import { type ActorRef, encode, type Json } from "@/sdk/src/protocol";
import { auditOpening } from "./openings";
import { namesOfLarge, readPayloads } from "./store";

export interface PayloadOwner {
  id: string;
  agent: string;
  startedBy: ActorRef;
  erasedAt: number | string | null;
  /** Set for an attached run. */
  session?: object | null;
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
 * to workers, no payload leaves the server except through this file. Missing payloads are left out.
 */
export async function showPayloads(caller: Caller, run: PayloadOwner, names: string[]): Promise<Map<string, unknown>> {
  const withheld = whyWithheld(caller, run);
  if (withheld) return new Map(names.map((name) => [name, withheld]));
  const stored = await readPayloads(
    caller.db.orm,
    names.map((name) => ({ runId: run.id, name })),
  );
  await auditOpening(
    caller,
    run,
    stored.filter(({ text }) => text !== NOTHING).map(({ name }) => name),
  );
  if (stored.length === 0) return new Map();
  const mask = await maskFor(caller, run);
  return new Map(stored.map(({ name, text }) => [name, mask(parseStored(text))]));
}

/** A story reads many payloads, again and again, so it leaves the larger ones to be opened one by one. */
const LARGEST_IN_STORY_BYTES = 128 * 1024;
const TOO_LARGE = withTag("cut", "too large for the story");

/**
 * Like `showPayloads`, for a page of a story. The audit trail records the story as one payload, because a live page
 * would otherwise add an entry for every operation of the run.
 */
export async function showForStory(
  caller: Caller,
  run: PayloadOwner,
  names: string[],
): Promise<{ withheld: Story["withheld"]; values: Map<string, unknown> }> {
  const values = new Map<string, unknown>();
  const marker = whyWithheld(caller, run);
  if (marker) return { withheld: marker === ERASED ? "erased" : "forbidden", values };
  const large = await namesOfLarge(caller.db.orm, run.id, names, LARGEST_IN_STORY_BYTES);
  const stored = await readPayloads(
    caller.db.orm,
    names.filter((name) => !large.includes(name)).map((name) => ({ runId: run.id, name })),
  );
  if (stored.some(({ text }) => text !== NOTHING)) await auditOpening(caller, run, ["story"]);
  const mask = await maskFor(caller, run);
  for (const { name, text } of stored) values.set(name, text === NOTHING ? undefined : mask(parseStored(text)));
  for (const name of large) values.set(name, TOO_LARGE);
  return { withheld: null, values };
}

/** Gives the function that shows a stored chunk to the caller. It first calls `audit`, unless the chunks are withheld. */
export async function chunkShower(
  caller: Caller,
  run: PayloadOwner,
  audit: () => Promise<void>,
): Promise<(text: string | undefined) => unknown> {
  const withheld = whyWithheld(caller, run);
  if (withheld) return () => withheld;
  await audit();
  const mask = await maskFor(caller, run);
  return (text) => mask(parseStored(text));
}

/** The marker that the caller gets in place of each of the run's payloads, if any. */
function whyWithheld({ actor }: Caller, run: PayloadOwner): object | undefined {
  if (run.erasedAt !== null) return ERASED;
  return may(actor.role, "readPayloads") ? undefined : SECRET;
}

async function maskFor({ db, actor }: Caller, { agent, session }: PayloadOwner): Promise<(json: unknown) => unknown> {
  if (actor.kind !== "user") return (json) => json;
  const declared = await db.orm.select({ name: agents.name, declaration: agents.declaration }).from(agents);
  // Until a worker has declared the agent, nobody knows which of its fields are secret. An attached run never has a
  // worker, and an operator must be able to read an effect to judge it.
  if (!session && !declared.some(({ name, declaration }) => name === agent && declaration)) return () => SECRET;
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
