/**
 * A response's body in the journal. It keeps the pieces in which it arrived, so that code which stops reading part of
 * the way through stops at the same place on a replay.
 */
import { isUtf8 } from "node:buffer";
import { gunzipSync, gzipSync } from "node:zlib";
import { limits } from "../protocol/index.ts";
import { PausepointError } from "../support/errors.ts";

/** Text that an operator can read, or else gzip of the pieces, each preceded by its length. */
export type StoredBody = string[] | Uint8Array;

const MIB = 1024 * 1024;
const LENGTH_BYTES = 4;
/** Compressing this much at a time does not hold up a pause, and shows early that a body is too large. */
const BLOCK_BYTES = 128 * 1024;
/** As base64, this leaves room in one stored value for the headers and an error. */
export const MOST_COMPRESSED_BYTES = (limits.valueBytes * 5) / 8;
export const MOST_BODY_BYTES = 64 * MIB;

export class BodyPacker {
  readonly #blocks: Buffer[] = [];
  #waiting: Buffer[] = [];
  #waitingBytes = 0;
  #compressedBytes = 0;
  #bytes = 0;

  /** Throws if the piece does not fit. The earlier pieces can then still be stored. */
  add(piece: Buffer): void {
    this.#bytes += piece.length;
    if (this.#bytes > MOST_BODY_BYTES) throw tooLarge(`${MOST_BODY_BYTES / MIB} MiB`);
    const waitingBytes = this.#waitingBytes + LENGTH_BYTES + piece.length;
    if (waitingBytes < BLOCK_BYTES) {
      this.#waiting.push(piece);
      this.#waitingBytes = waitingBytes;
      return;
    }
    const block = compress([...this.#waiting, piece]);
    this.#compressedBytes += block.length;
    if (this.#compressedBytes > MOST_COMPRESSED_BYTES) throw tooLarge(`${MOST_COMPRESSED_BYTES / MIB} MiB compressed`);
    this.#blocks.push(block);
    this.#waiting = [];
    this.#waitingBytes = 0;
  }

  finish({ preferText }: { preferText: boolean }): StoredBody {
    if (preferText && this.#blocks.length === 0 && this.#waiting.every(isUtf8)) return this.#waiting.map(String);
    return Buffer.concat([...this.#blocks, compress(this.#waiting)]);
  }
}

export function piecesOf(body: StoredBody): Uint8Array[] {
  if (Array.isArray(body)) return body.map((text) => Buffer.from(text));
  const bytes = gunzipSync(body);
  const pieces = [];
  for (let end = 0; end < bytes.length; ) {
    const start = end + LENGTH_BYTES;
    end = start + bytes.readUInt32BE(end);
    pieces.push(bytes.subarray(start, end));
  }
  return pieces;
}

function compress(pieces: Buffer[]): Buffer {
  const framed = pieces.flatMap((piece) => {
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(piece.length);
    return [length, piece];
  });
  return gzipSync(Buffer.concat(framed));
}

function tooLarge(limit: string): PausepointError {
  const advice = "Fetch it inside asCall or ctx.call, and return only what the run needs.";
  const message = `response_too_large: pausableFetch cannot store a response of more than ${limit}. ${advice}`;
  return new PausepointError("response_too_large", message);
}
