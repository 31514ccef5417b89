import { createHash } from "node:crypto";
import { sql } from "drizzle-orm";
import { jsonParameter } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { payloads } from "@/db/schema";
import type { RunDraft } from "@/lib/domain/run/draft";
import { ENCODING_VERSION, type Encoded } from "@/sdk/src/protocol";

export interface PayloadRef {
  runId: string;
  name: string;
}

function hashOf(content: Uint8Array): Buffer {
  return createHash("sha256").update(content).digest();
}

export function toPayloadRow(
  runId: string,
  name: string,
  text: Encoded,
): PayloadRef & { encoding: number; content: string; sha256: string } {
  const content = Buffer.from(text);
  return {
    runId,
    name,
    encoding: ENCODING_VERSION,
    content: content.toString("base64"),
    sha256: hashOf(content).toString("base64"),
  };
}

/** `text` is undefined where the bytes no longer match their hash. */
export async function readPayloads(
  executor: Executor,
  refs: PayloadRef[],
): Promise<(PayloadRef & { text: Encoded | undefined })[]> {
  if (refs.length === 0) return [];
  const rows = await executor
    .select()
    .from(payloads)
    .where(
      sql`(run_id, name) in (select * from json_to_recordset(${jsonParameter(refs)}) as wanted("runId" uuid, name text))`,
    );
  return rows.map(({ runId, name, encoding, content, sha256 }) => {
    const isIntact = encoding === ENCODING_VERSION && hashOf(content).equals(sha256);
    return { runId, name, text: isIntact ? new TextDecoder().decode(content) : undefined };
  });
}

/** Damaged ones are left out, so a rule finds them missing. */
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
