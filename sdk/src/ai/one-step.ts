import type { ModelMessage, PrepareStepFunction, ToolSet } from "ai";
import type { Turn } from "../adapter/turn.ts";
import { type Loop, loopCallbacks, stepInLoop } from "./callbacks.ts";
import type { Change } from "./changes.ts";
import { Contexts } from "./contexts.ts";
import { journalledDecisions } from "./decisions.ts";
import { awaitsProvider } from "./deferred.ts";
import { journalledModel, type WatchReply } from "./model.ts";
import { pastSteps } from "./past-step.ts";
import { Original, type PreparedMessages } from "./prepared.ts";
import { asPrompt } from "./prompt.ts";
import { isSix } from "./release.ts";
import type { Settings } from "./settings.ts";
import { journalledTools } from "./tools.ts";
import { currentLoop, messagesOf, type PastTurn, responsesIn, type Step } from "./transcript.ts";

/** What the AI SDK's loop keeps between its steps, besides the steps themselves. */
export interface Carried {
  contexts: Change[];
  /** From AI SDK 7 on, the instructions that `prepareStep` returns hold for later steps too. */
  instructions?: unknown;
  prepared?: PreparedMessages;
}

export interface Conversation {
  opening: ModelMessage[];
  turns: PastTurn[];
  /** What operators add before this turn. */
  added: ModelMessage[];
  carried: Carried | undefined;
}

/** Settings that stop the AI SDK's loop after one step, while the author's functions see one long loop. */
export class OneStep implements Loop {
  readonly settings: Settings & { messages: ModelMessage[] };
  readonly earlier: Step[];
  readonly responses: ModelMessage[];
  /** The results of the tools that operators approved, which run before the step. Known once it has begun. */
  approvedResults: ModelMessage[] = [];
  readonly #own: Settings;
  readonly #contexts: Contexts;
  readonly #transcript: ModelMessage[];
  /** The messages with which the loop began. */
  readonly #initial: ModelMessage[];
  #carried: Omit<Carried, "contexts">;
  #step: Step | undefined;
  #goesOn: Promise<boolean> | undefined;

  constructor(own: Settings, { opening, turns, added, carried }: Conversation, turn: Turn, watch?: WatchReply) {
    const loop = currentLoop(turns);
    this.#own = own;
    this.#carried = carried ?? {};
    this.#contexts = new Contexts(own, carried?.contexts ?? []);
    this.#transcript = [...opening, ...messagesOf(turns), ...added];
    this.earlier = pastSteps(loop, this.#contexts.current);
    this.responses = loop.flatMap(({ messages }) => responsesIn(messages));
    const first = loop[0]?.messages ?? added;
    const before = [...opening, ...messagesOf(turns.slice(0, turns.length - loop.length))];
    this.#initial = [...before, ...first.slice(0, first.length - responsesIn(first).length)];

    const callbacks = loopCallbacks(own, this);
    const onStepEnd = (callbacks.onStepEnd ?? callbacks.onStepFinish) as Settings["onStepFinish"];
    const output = own.output ?? own.experimental_output;
    this.settings = {
      ...own,
      ...callbacks,
      ...this.#contexts.current,
      ...journalledDecisions(own, turn),
      messages: asPrompt(this.#transcript, loop.length > 0),
      tools: own.tools && journalledTools(own.tools, turn, this.#contexts),
      prepareStep: (step) => this.#prepare(step, turn, watch),
      [isSix() ? "onStepFinish" : "onStepEnd"]: (step: Step) => {
        this.#step = step;
        return onStepEnd?.(step);
      },
      // The AI SDK asks this only when it has a reason to go on.
      stopWhen: async () => {
        this.#goesOn = this.#noConditionIsMet();
        await this.#goesOn;
        return true;
      },
      output: output && {
        ...output,
        parseCompleteOutput: async (...args) => ((await this.goesOn()) ? null : output.parseCompleteOutput(...args)),
      },
    };
  }

  /** The step that has ended, with its own messages only. */
  get step(): Step {
    if (!this.#step) throw new Error("The AI SDK ended without finishing a step");
    const { response } = this.#step;
    const messages = response.messages.slice(isSix() ? this.approvedResults.length : 0);
    return Object.assign(Object.create(Object.getPrototypeOf(this.#step)), this.#step, {
      response: { ...response, messages },
    });
  }

  goesOn(): Promise<boolean> {
    const isWaiting = this.#step && awaitsProvider(this.earlier, this.#step, this.#own.tools);
    this.#goesOn ??= isWaiting ? this.#noConditionIsMet() : Promise.resolve(false);
    return this.#goesOn;
  }

  get carried(): Carried {
    return { ...this.#carried, contexts: this.#contexts.changes() };
  }

  async #noConditionIsMet(): Promise<boolean> {
    const steps = [...this.earlier, stepInLoop(this.#step as Step, this)];
    // Without a condition, `generateText` takes one step.
    const conditions = [this.#own.stopWhen ?? (() => true)].flat();
    return !(await Promise.all(conditions.map((condition) => condition({ steps })))).some(Boolean);
  }

  async #prepare(step: Parameters<PrepareStepFunction<ToolSet>>[0], turn: Turn, watch: WatchReply | undefined) {
    this.approvedResults = step.messages.slice(this.#transcript.length);
    const transcript = [...this.#transcript, ...this.approvedResults];
    const prepareStep = this.#own.prepareStep ?? (isSix() ? Reflect.get(this.#own, "experimental_prepareStep") : null);
    if (!prepareStep) {
      this.#contexts.prepare({});
      return { messages: transcript, model: journalledModel(step.model, turn, watch) };
    }

    const original = new Original(transcript);
    const messages = original.open(this.#carried.prepared);
    const given = { ...step, messages: [...messages], steps: this.earlier, stepNumber: this.earlier.length };
    const prepared = (await prepareStep(isSix() ? given : { ...given, ...this.#givenBySeven(step) })) ?? {};
    this.#contexts.prepare(prepared);
    const sent = prepared.messages ?? given.messages;
    // AI SDK 7 goes on from the messages that were sent. 6 goes on from its own, with any changes made in place.
    this.#carried = isSix()
      ? { prepared: original.store(messages) }
      : {
          prepared: original.store(sent),
          instructions: Reflect.get(prepared, "instructions") ?? prepared.system ?? this.#carried.instructions,
        };
    const model = journalledModel(prepared.model ?? step.model, turn, watch);
    return { ...prepared, instructions: this.#carried.instructions, messages: sent, model };
  }

  #givenBySeven(step: object) {
    return {
      instructions: this.#carried.instructions ?? Reflect.get(step, "instructions"),
      initialMessages: this.#initial,
      responseMessages: [...this.responses, ...this.approvedResults],
    };
  }
}
