import { checked, defineAgent } from "../agent/define.ts";
import type { Agent, AgentDefinition, AgentRef } from "../agent/types.ts";
import { decode, encode, type Item } from "../protocol/index.ts";
import { realClock } from "../support/time.ts";
import { type LinkHooks, MemoryLink } from "../testing/memory-link.ts";
import { MemoryRun } from "../testing/memory-run.ts";
import { Execution } from "./execution.ts";

type Definition = AgentDefinition<unknown, unknown, unknown>;

export function agentOf(step: Definition["step"], more: Partial<Definition> = {}): Agent {
  return defineAgent({ name: "sample", init: () => ({}), step, ...more });
}

/** A promise that the test settles. */
export function latch<Value = void>(): Promise<Value> & { open(value: Value): void } {
  let open: (value: Value) => void = () => {};
  const promise = new Promise<Value>((resolve) => {
    open = resolve;
  });
  return Object.assign(promise, { open });
}

export function never(): Promise<never> {
  return new Promise(() => {});
}

/** Enough turns of the event loop for the in-memory link to do all that it can. */
export async function turns(count = 50): Promise<void> {
  for (let turn = 0; turn < count; turn++) await new Promise(setImmediate);
}

/** One run in memory, whose executions the test starts and stops. */
export class TestRun {
  readonly run = new MemoryRun("run", "sample", encode(undefined), realClock);
  readonly reported: Error[] = [];
  /** Of the latest execution. */
  items: Item[] = [];
  link = new MemoryLink(this.run);
  ignoreHosts: string[] = [];

  get last(): Item | undefined {
    return this.items.at(-1);
  }

  get result(): unknown {
    const { ending } = this.run;
    return ending?.status === "completed" ? decode(ending.result) : ending;
  }

  /** What the drain has said that it waits on. */
  get drainWaits(): string[] {
    return this.link.notes.flatMap((note) => (note.type === "draining" ? note.waitingOn : []));
  }

  sent(type: Item["type"]): Item[] {
    return this.items.filter((item) => item.type === type);
  }

  execute(agent: AgentRef, hooks: LinkHooks = {}): Execution {
    const items: Item[] = [];
    const before = (item: Item) => {
      items.push(item);
      hooks.before?.(item);
    };
    this.items = items;
    this.link = new MemoryLink(this.run, { ...hooks, before });
    const agents = new Map([[agent.name, checked(agent)]]);
    const assignment = this.run.assign(agents.get(agent.name));
    const report = this.reported.push.bind(this.reported);
    const workerEnv = { agents, ignoreHosts: this.ignoreHosts, clock: realClock, report };
    return new Execution(assignment, workerEnv, this.link, async () => assignment);
  }

  async finish(agent: AgentRef): Promise<unknown> {
    await this.execute(agent).ended;
    return this.result;
  }

  /** Executes the run, lets it get as far as it can, and pauses it. */
  async pauseOnceSettled(agent: AgentRef): Promise<void> {
    const execution = this.execute(agent);
    await turns();
    execution.signal("pause");
    await execution.ended;
  }

  /** Executes the run, lets it get as far as it can, and crashes its worker. */
  async crashOnceSettled(agent: AgentRef): Promise<void> {
    const execution = this.execute(agent);
    await turns();
    this.link.cut();
    execution.revoke("lost");
  }
}
