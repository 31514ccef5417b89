import { AsyncLocalStorage } from "node:async_hooks";
import { type BaseChannel, getConfig } from "@langchain/langgraph";
import type { Turn } from "../adapter/turn.ts";
import { journalledKeys } from "../execution/context.ts";
import { isInsideOperation } from "../execution/scope.ts";
import { final } from "../support/errors.ts";
import { Places } from "./places.ts";
import { RequestKeys } from "./request-keys.ts";

/**
 * The step that the running code belongs to. Sockets and timers can keep their async context for a long time, so `step`
 * is cleared when the step ends, to let it be collected.
 */
const steps = new AsyncLocalStorage<{ step: GraphStep | undefined }>();

/** What the models and tools of a graph share while one step runs it. */
export class GraphStep {
  readonly turn: Turn;
  readonly untrackedChannels: BaseChannel[] = [];
  readonly places = new Places();
  readonly requestKeys: RequestKeys;
  #isOver = false;
  #fail: (error: Error) => void = () => {};
  readonly #done = new Map<string, Promise<unknown>>();
  readonly #asked = new Map<string, number>();

  constructor(turn: Turn) {
    this.turn = turn;
    this.requestKeys = new RequestKeys(journalledKeys(turn.ctx));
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
    return new Promise<Result>((resolve, reject) => {
      this.#fail = reject;
      steps.run(context, work).then(resolve, reject);
    }).finally(end);
  }

  /** Fails the step at once. Thrown into the graph, the error could be caught, or be told to the model as a tool's. */
  refuse(error: Error): Promise<never> {
    this.#fail(final(error));
    return new Promise(() => {});
  }

  /** Where the running code is in the graph. It is the same on a replay. */
  get place(): string {
    const { langgraph_checkpoint_ns: task = "", langgraph_path: path } = getConfig()?.metadata ?? {};
    if (this.turn.keyScheme === 1) return `${String(task).replace(/:[^|]*/g, "")} ${path}`;
    return this.places.ofTask(String(task));
  }

  /** The graph is about to resume from an interrupt, and will run the interrupted nodes again from their start. */
  rewind(): void {
    this.#asked.clear();
    this.requestKeys.rewind();
  }

  /**
   * Starts an operation, unless this task already did before an interrupt. `start` is given the task's place.
   *
   * The graph's signal ends the wait but not the operation. LangChain's `tool()` rejects on a signal while its function
   * keeps running, so passing the signal on would record the end of an effect that had not ended.
   */
  once<Result>(name: string, signal: AbortSignal | undefined, start: (place: string) => Promise<Result>) {
    signal?.throwIfAborted();
    const { langgraph_checkpoint_ns: task = "" } = getConfig()?.metadata ?? {};
    const count = (this.#asked.get(`${task} ${name}`) ?? 0) + 1;
    this.#asked.set(`${task} ${name}`, count);
    const identity = `${task} ${name} ${count}`;
    const done = this.#done.get(identity) ?? start(this.place);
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
