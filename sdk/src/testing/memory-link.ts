import type { Link } from "../execution/link.ts";
import type { Answer, Item, Note } from "../protocol/index.ts";
import { nextMacrotask } from "../support/time.ts";
import type { MemoryRun } from "./memory-run.ts";

export interface LinkHooks {
  /**
   * `before` is called just before an item is stored. `after` is called once it is stored, before its answer is
   * returned.
   */
  before?(item: Item): void;
  after?(item: Item): void;
}

/** Joins one execution to a run in memory. */
export class MemoryLink implements Link {
  readonly notes: Note[] = [];
  readonly #run: MemoryRun;
  readonly #hooks: LinkHooks;
  #cut = false;

  constructor(run: MemoryRun, hooks: LinkHooks = {}) {
    this.#run = run;
    this.#hooks = hooks;
  }

  get isCut(): boolean {
    return this.#cut;
  }

  /** The worker has crashed: nothing more is stored, and no answer arrives. */
  cut(): void {
    this.#cut = true;
    this.#run.step.workerLost();
  }

  async send(item: Item): Promise<Answer> {
    const lost: Answer = { type: "revoked", reason: "lost" };
    await nextMacrotask();
    if (!this.#cut) this.#hooks.before?.(item);
    if (this.#cut) {
      if (item.type === "effect_ended") this.#run.step.witness(item);
      return lost;
    }
    const answer = this.#run.apply(item);
    this.#hooks.after?.(item);
    return this.#cut ? lost : answer;
  }

  note(note: Note): void {
    this.notes.push(note);
  }
}
