import { isDeepStrictEqual } from "node:util";
import { canEncode, storable } from "../support/storable.ts";

type Fields = Record<string, unknown>;

/** A tool's result, when the tool also changed the context. */
interface WithChanges {
  $context: { set: Fields; removed: string[] };
  output: unknown;
}

/** The `context` that tools and hooks see: the run's own fields, which are stored, and shared ones, which are not. */
export class RunData {
  readonly context: Fields;
  readonly #shared: object;

  constructor(stored: Fields, shared: object) {
    this.context = { ...stored, ...shared };
    this.#shared = shared;
  }

  get own(): Fields {
    return Object.fromEntries(Object.entries(this.context).filter(([name]) => !Object.hasOwn(this.#shared, name)));
  }

  /** A replayed tool does not run, so what it did to the context is journalled with its result, and done again. */
  async keepingChanges(
    journal: (work: (signal: AbortSignal) => Promise<unknown>) => Promise<unknown>,
    work: (signal: AbortSignal) => unknown,
  ): Promise<unknown> {
    let ran = false;
    const result = await journal(async (signal) => {
      ran = true;
      const before = this.#snapshot();
      const output = storable(await work(signal));
      const after = this.#snapshot();
      // An output that only looks wrapped is wrapped too, or it could write to the context.
      if (isDeepStrictEqual(before, after) && !("$context" in Object(output))) return output;
      const set = Object.entries(after).filter(([name, value]) => !isDeepStrictEqual(before[name], value));
      const removed = Object.keys(before).filter((name) => !Object.hasOwn(after, name));
      return { $context: { set: Object.fromEntries(set), removed }, output } satisfies WithChanges;
    });
    if (!("$context" in Object(result))) return result;
    const { $context, output } = result as WithChanges;
    if (!ran) {
      Object.assign(this.context, $context.set);
      for (const name of $context.removed) delete this.context[name];
    }
    return output;
  }

  /** A field that cannot be stored is left for the checkpoint to refuse, by name. */
  #snapshot(): Fields {
    return structuredClone(Object.fromEntries(Object.entries(this.own).filter(([, value]) => canEncode(value))));
  }
}
