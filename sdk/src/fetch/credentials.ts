/** Finds a request's credentials, so that they are left out of its identity and of everything that is stored. */
import { decodeFailure, encodeFailure } from "../execution/failure.ts";

const HEADER =
  /authorization|cookie|secret|password|(api|access|subscription|functions)[-_]?key|(api|auth|access|private|refresh|security|session)[-_]?token/i;
/** Whole names only, because a parameter such as `pageToken` is part of what a request asks. */
const PARAMETER =
  /^(key|token|sig|signature|password|(x-)?api[-_]?key|subscription-key|(access|auth)[-_]?token|client[-_]?secret|x-(amz|goog)-(credential|date|signature|security-token))$/i;
/** A shorter value is a placeholder such as "none", and masking it would damage ordinary words. */
const SHORTEST_SECRET = 8;

export function withoutCredentials(address: string): string {
  const url = new URL(address);
  for (const name of new Set(url.searchParams.keys())) if (PARAMETER.test(name)) url.searchParams.delete(name);
  return Object.assign(url, { username: "", password: "", hash: "" }).href;
}

/** The credentials of one request. Servers and errors sometimes repeat them. */
export class Credentials {
  readonly #secrets: string[];

  constructor(url: URL, headers: Headers) {
    const inUrl = [...url.searchParams].flatMap(([name, value]) => (PARAMETER.test(name) ? value : []));
    // The split takes "Bearer KEY" and a list of cookies apart.
    const inHeaders = [...headers].flatMap(([name, value]) => (HEADER.test(name) ? value.split(/[\s;,]+/) : []));
    const found = [url.username, url.password, ...inUrl, ...inHeaders].filter(
      ({ length }) => length >= SHORTEST_SECRET,
    );
    this.#secrets = [...new Set([...found, ...found.map(encodeURIComponent)])];
  }

  /** The length stays the same, so that a `content-length` is still true. */
  mask(text: string): string {
    return this.#secrets.reduce((masked, secret) => masked.replaceAll(secret, "*".repeat(secret.length)), text);
  }

  /** Masks a body as it arrives. The end of each piece is held back, because it may be the start of a secret. */
  masking(write: (piece: Buffer) => void): UnderlyingSink<Uint8Array> {
    const longest = Math.max(1, ...this.#secrets.map(({ length }) => length));
    let held = "";
    return {
      write: (piece) => {
        const text = this.mask(held + Buffer.from(piece).toString("latin1"));
        const safe = Math.max(0, text.length - longest + 1);
        held = text.slice(safe);
        write(Buffer.from(text.slice(0, safe), "latin1"));
      },
      close: () => write(Buffer.from(held, "latin1")),
    };
  }

  maskHeaders(headers: Headers): [string, string][] {
    return [...headers].filter(([name]) => !HEADER.test(name)).map(([name, value]) => [name, this.mask(value)]);
  }

  /** Gives the error in the form that the journal keeps. */
  maskError(error: unknown): string {
    return this.mask(encodeFailure(error));
  }

  maskedError(error: unknown): unknown {
    return decodeFailure(this.maskError(error));
  }
}
