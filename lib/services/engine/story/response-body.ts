/** Reads the body of a journalled response. `sdk/src/fetch/stored-body.ts` and Python's `stored_body.py` write it. */
import { gunzipSync } from "node:zlib";
import { tagOf } from "@/lib/domain/engine/values/shown";
import type { Json } from "@/sdk/src/protocol";

const LENGTH_BYTES = 4;
/** A few stored bytes can unpack to very many, and a story unpacks the replies of a whole page. */
const MOST_UNPACKED_BYTES = 512 * 1024;

/** The body's JSON, or that of each of its server-sent events. Undefined if the result is no such response. */
export function documentsInBody(result: unknown): unknown[] | undefined {
  const text = textOf(Object(Object(result).response).body ?? null);
  if (text === undefined) return undefined;
  const events = [...text.matchAll(/^data:(.*)$/gm)].map(([, data = ""]) => data);
  return (events.length > 0 ? events : [text]).map((json) => unlessDamaged(() => JSON.parse(json)));
}

function textOf(body: Json): string | undefined {
  if (Array.isArray(body)) return body.filter((piece) => typeof piece === "string").join("");
  const base64 = tagOf(body)?.inner;
  return typeof base64 === "string" ? unlessDamaged(() => unpack(base64)) : undefined;
}

function unpack(base64: string): string {
  const bytes = gunzipSync(Buffer.from(base64, "base64"), { maxOutputLength: MOST_UNPACKED_BYTES });
  const pieces: Buffer[] = [];
  for (let end = 0; end < bytes.length; ) {
    const start = end + LENGTH_BYTES;
    end = start + bytes.readUInt32BE(end);
    pieces.push(bytes.subarray(start, end));
  }
  return Buffer.concat(pieces).toString();
}

function unlessDamaged<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
