import { AsyncLocalStorage } from "node:async_hooks";
import { type BaseChannel, getConfig } from "@langchain/langgraph";
import type { Turn } from "../adapter/turn.ts";
import { isInsideOperation } from "../execution/scope.ts";

/**
 * The step that the running code belongs to. Sockets and timers can keep their async context for a long time, so `step`
 * is cleared when the step ends, to let it be collected.
 */
const steps = new AsyncLocalStorage<{ step: GraphStep | undefined }>();

/** What the models and tools of a graph share while one step runs it. */
export class GraphStep {
  readonly turn: Turn;
  readonly untrackedChannels: BaseChannel[] = [];
  #isOver = false;
  readonly #done = new Map<string, Promise<unknown>>();
  readonly #asked = new Map<string, number>();

  constructor(turn: Turn) {
    this.turn = turn;
  }

  static get current(): GraphStep | undefined {
    return steps.getStore()?.step;
  }

  /** True even once the step is over, for code that it left running. */
  static get isInRun(): boolean {
    return steps.getStore() !== undefined;
  }

  /**
   * Calls `journalled` for code in a step, and `original` for code outside any run or inside an operation. For code
   * that a finished step left running, it calls neither and never settles.
   */
  static intercept<Result>(original: () => Promise<Result>, journalled: (step: GraphStep) => Promise<Result>) {
    const context = steps.getStore();
    if (!context || isInsideOperation()) return original();
    return context.step ? journalled(context.step) : new Promise<Result>(() => {});
  }

  async run<Result>(work: () => Promise<Result>): Promise<Result> {
    const context: { step: GraphStep | undefined } = { step: this };
    const end = () => {
      this.#isOver = true;
      context.step = undefined;
    };
    this.turn.ctx.onStop(end);
    return steps.run(context, work).finally(end);
  }

  /** The graph is about to resume from an interrupt, and will run the interrupted nodes again from their start. */
  rewind(): void {
    this.#asked.clear();
  }

  /**
   * Starts an operation, unless this task already did before an interrupt. `start` is given the task's position in the
   * graph, which is the same on a replay, whereas its id is not.
   *
   * The graph's signal ends the wait but not the operation. LangChain's `tool()` rejects on a signal while its function
   * keeps running, so passing the signal on would record the end of an effect that had not ended.
   */
  once<Result>(name: string, signal: AbortSignal | undefined, start: (place: string) => Promise<Result>) {
    signal?.throwIfAborted();
    const { langgraph_checkpoint_ns: task = "", langgraph_path: path } = getConfig()?.metadata ?? {};
    const count = (this.#asked.get(`${task} ${name}`) ?? 0) + 1;
    this.#asked.set(`${task} ${name}`, count);
    const identity = `${task} ${name} ${count}`;
    const done = this.#done.get(identity) ?? start(`${String(task).replace(/:[^|]*/g, "")} ${path}`);
    this.#done.set(identity, done);

    return new Promise<Result>((resolve, reject) => {
      const giveUp = () => {
        if (this.#isOver) return;
        // A node that timed out may be tried again, and must then wait for this operation and not start another.
        this.#asked.set(`${task} ${name}`, Math.min(this.#asked.get(`${task} ${name}`) ?? count, count - 1));
        reject(signal?.reason);
      };
      signal?.addEventListener("abort", giveUp, { once: true });
      (done as Promise<Result>).then(resolve, reject).finally(() => signal?.removeEventListener("abort", giveUp));
    });
  }
}
