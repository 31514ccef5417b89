import { createHash } from "node:crypto";
import { type Assignment, type Chain, chainOfWhole, type Delta, type Encoded, extendChain } from "../protocol/index.ts";
import { differenceOf } from "./difference.ts";

/** A shorter state is always sent whole, because a delta would save less than it costs. */
const LEAST_LENGTH = 1024;

/** Chooses how each of a run's states is sent: whole, or as a delta from the one before. */
export class StatePacker {
  readonly #takesDeltas: boolean;
  #last: { text: Buffer; chain: Chain } | undefined;

  constructor({ from, chain }: Pick<Assignment, "from" | "chain">) {
    this.#takesDeltas = chain !== undefined;
    if (chain && "state" in from && from.state.length >= LEAST_LENGTH) {
      this.#last = { text: Buffer.from(from.state), chain };
    }
  }

  pack(state: Encoded): Encoded | Delta {
    const last = this.#last;
    this.#last = undefined;
    if (!this.#takesDeltas || state.length < LEAST_LENGTH) return state;
    const text = Buffer.from(state);
    const parts = last && differenceOf(last.text, text);
    const chain = parts && extendChain(last.chain, parts);
    this.#last = { text, chain: chain ?? chainOfWhole(text.length) };
    return parts && chain ? { parts, sha256: createHash("sha256").update(text).digest("hex") } : state;
  }
}
