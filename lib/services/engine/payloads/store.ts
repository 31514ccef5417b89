import { createHash } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { sql } from "drizzle-orm";
import { jsonParameter } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import { payloads } from "@/db/schema";
import { applyDeltas } from "@/lib/domain/engine/model/deltas";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { ServiceError } from "@/lib/services/shared/errors";
import {
  type Delta,
  type DeltaPart,
  ENCODING_VERSION,
  type Encoded,
  encode,
  fromJson,
  isEncodingError,
  limits,
} from "@/sdk/src/protocol";

export interface PayloadRef {
  runId: string;
  name: string;
}

const utf8 = new TextDecoder();

function hashOf(content: Uint8Array): Buffer {
  return createHash("sha256").update(content).digest();
}

/** Bytes are in base64. */
type RowToWrite = PayloadRef & {
  encoding: number;
  base: string | null;
  deflated: boolean;
  content: string;
  sha256: string;
};

/**
 * Payloads in this range are compressed here, because rows of this size waste much of each database page. PostgreSQL
 * compresses larger ones itself, which keeps that work off this process's event loop.
 */
const DEFLATED_BYTES = { least: 1024, most: 64 * 1024 };

function toRow({ runId, name }: PayloadRef, base: string | null, bytes: Buffer, sha256: Buffer): RowToWrite {
  const deflated = bytes.length >= DEFLATED_BYTES.least && bytes.length <= DEFLATED_BYTES.most;
  const content = (deflated ? deflateRawSync(bytes, { level: 1 }) : bytes).toString("base64");
  return { runId, name, encoding: ENCODING_VERSION, base, deflated, content, sha256: sha256.toString("base64") };
}

export function toPayloadRow(runId: string, name: string, text: Encoded): RowToWrite {
  const bytes = Buffer.from(text);
  return toRow({ runId, name }, null, bytes, hashOf(bytes));
}

export function toDeltaRow(runId: string, name: string, { base, parts, sha256 }: Delta & { base: string }): RowToWrite {
  return toRow({ runId, name }, base, Buffer.from(JSON.stringify(parts)), Buffer.from(sha256, "hex"));
}

interface Link {
  /** The place, from 1, of the payload that was asked for. */
  wanted: number;
  depth: number;
  encoding: number;
  deflated: boolean;
  content: Uint8Array;
  sha256: Uint8Array;
}

function bytesOf({ deflated, content }: Link): Uint8Array {
  return deflated ? inflateRawSync(content, { maxOutputLength: DEFLATED_BYTES.most }) : content;
}

function textOf(chain: Link[]): Encoded | undefined {
  const [whole, ...deltas] = chain;
  const last = chain.at(-1);
  if (!whole || last?.encoding !== ENCODING_VERSION) return undefined;
  try {
    const parts = deltas.map((link) => JSON.parse(utf8.decode(bytesOf(link))) as DeltaPart[]);
    const content = parts.length === 0 ? bytesOf(whole) : applyDeltas(bytesOf(whole), parts);
    return hashOf(content).equals(last.sha256) ? utf8.decode(content) : undefined;
  } catch {
    return undefined;
  }
}

/** Missing ones are left out. `text` is undefined where the bytes no longer match their hash. */
export async function readPayloads(
  executor: Executor,
  refs: PayloadRef[],
): Promise<(PayloadRef & { text: Encoded | undefined })[]> {
  if (refs.length === 0) return [];
  // `offset 0` keeps each look-up on the primary key, whatever the planner believes of the table's size.
  const links = await queryRows<Link>(
    executor,
    sql`
      with recursive chain as (
        select wanted::int, 0 as depth, found.*
        from rows from (json_to_recordset(${jsonParameter(refs)}) as ("runId" uuid, name text))
            with ordinality as ref(run_id, name, wanted),
          lateral (select * from ${payloads} where run_id = ref.run_id and name = ref.name offset 0) found
        union all
        select wanted, depth + 1, found.*
        from chain, lateral (select * from ${payloads} where run_id = chain.run_id and name = chain.base offset 0) found
        where chain.base is not null and depth < ${sql.raw(String(limits.deltasPerChain))}
      )
      select wanted, depth, encoding, deflated, content, sha256 from chain`,
  );
  const chains = refs.map((): Link[] => []);
  for (const link of links.toSorted((a, b) => b.depth - a.depth)) chains[link.wanted - 1]?.push(link);
  return refs.flatMap(({ runId, name }, index) =>
    chains[index]?.length ? [{ runId, name, text: textOf(chains[index]) }] : [],
  );
}

/** Those of a run's payloads that take more than this many bytes as stored. It does not read them. */
export async function namesOfLarge(
  executor: Executor,
  runId: string,
  names: string[],
  bytes: number,
): Promise<string[]> {
  const found = await queryRows<{ name: string }>(
    executor,
    sql`select wanted as name from json_array_elements_text(${jsonParameter(names)}) wanted,
      lateral (select octet_length(content) as size from ${payloads} where run_id = ${runId} and name = wanted offset 0) found
      where size > ${bytes}::int`,
  );
  return found.map(({ name }) => name);
}

/** Puts the hashes of stored payloads on their drafts, in hexadecimal, without reading the payloads. */
export async function loadPayloadHashes(
  executor: Executor,
  drafts: RunDraft[],
  namesOf: (draft: RunDraft) => string[],
): Promise<void> {
  const refs = drafts.flatMap((draft, at) => namesOf(draft).map((name) => ({ at, runId: draft.run.id, name })));
  if (refs.length === 0) return;
  const found = await queryRows<{ at: number; name: string; hash: string }>(
    executor,
    sql`select at, ref.name, hash from json_to_recordset(${jsonParameter(refs)}) as ref(at int, "runId" uuid, name text),
      lateral (select encode(sha256, 'hex') as hash from ${payloads} where run_id = "runId" and name = ref.name offset 0) found`,
  );
  for (const { at, name, hash } of found) drafts[at]?.payloadHashes.set(name, hash);
}

/** Puts stored payloads on their drafts. A damaged payload is left out, so the domain treats it as missing. */
export async function loadPayloads(
  executor: Executor,
  drafts: RunDraft[],
  namesOf: (draft: RunDraft) => string[],
): Promise<void> {
  const byId = new Map(drafts.map((draft) => [draft.run.id, draft]));
  const refs = drafts.flatMap((draft) => namesOf(draft).map((name) => ({ runId: draft.run.id, name })));
  for (const { runId, name, text } of await readPayloads(executor, refs)) {
    if (text !== undefined) byId.get(runId)?.storedPayloads.set(name, text);
  }
}

/** Checks a value that came over HTTP in the encoding's JSON form, and gives it as it is stored. */
export function encodeField(field: string, json: unknown): Encoded {
  return refusingBadValue(() =>
    encode(json === undefined ? undefined : fromJson(json, { path: field }), { path: field }),
  );
}

/**
 * An attached agent knows nothing of the stored encoding. So its JSON is taken as it is, and a field of a tool's that
 * looks like one of the encoding's tags stays a field.
 */
export function encodePlainJson(field: string, json: unknown, maxBytes?: number): Encoded {
  return refusingBadValue(() => encode(json, { path: field, maxBytes }));
}

function refusingBadValue(encodeValue: () => Encoded): Encoded {
  try {
    return encodeValue();
  } catch (error) {
    if (!isEncodingError(error)) throw error;
    throw new ServiceError(error.code === "too_large" ? "too_large" : "invalid_input", error.message);
  }
}
