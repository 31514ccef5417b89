import type { Agent } from "../agent/types.ts";
import { migrateState, openState } from "../execution/state.ts";
import { isTransient, statusOf, type Transport } from "../http/transport.ts";
import { limits, type RestoreAnswer, type RestoreCheck } from "../protocol/index.ts";
import { messageOf } from "../support/text.ts";
import { delay, within } from "../support/time.ts";
import type { Report } from "./report.ts";
import { resendDelayMs } from "./requests.ts";

const MOST_WAITING = 10_000;
/**
 * Shorter than the server waits for an answer, so that a migration that hangs is reported as a failure instead of a
 * missing answer.
 */
const LOAD_TIMEOUT_MS = 10_000;
const TOO_SLOW: RestoreAnswer = { loaded: false, message: `Loading the state took over ${LOAD_TIMEOUT_MS / 1000} s.` };

async function load(agent: Agent | undefined, { state, version }: RestoreCheck): Promise<RestoreAnswer> {
  try {
    if (!agent) throw new Error("This worker does not run the agent.");
    await openState(agent, await migrateState(agent, state, version));
    return { loaded: true };
  } catch (error) {
    return { loaded: false, message: messageOf(error).slice(0, limits.textLength) };
  }
}

/**
 * Carries out dry resumes (the drills whose kind is `restore`): it loads each stored state with the code that a real
 * resume uses, and tells the server whether that worked. It loads one state at a time, to use little memory.
 */
export class DryResumes {
  readonly #server: { transport: Transport; workerId: string; report: Report };
  readonly #agents: ReadonlyMap<string, Agent>;
  readonly #waiting = new Set<string>();

  constructor(server: { transport: Transport; workerId: string; report: Report }, agents: ReadonlyMap<string, Agent>) {
    this.#server = server;
    this.#agents = agents;
  }

  add(checkIds: string[]): void {
    const isIdle = this.#waiting.size === 0;
    for (const id of checkIds.slice(0, MOST_WAITING - this.#waiting.size)) this.#waiting.add(id);
    if (isIdle) void this.#answerAll();
  }

  clear(): void {
    this.#waiting.clear();
  }

  async #answerAll(): Promise<void> {
    for (const id of this.#waiting) {
      await this.#answerWithRetries(id);
      this.#waiting.delete(id);
    }
  }

  /** The server asks again only on a new connection, so a check that is dropped here leaves its drill inconclusive. */
  async #answerWithRetries(checkId: string): Promise<void> {
    for (let failures = 1; this.#waiting.has(checkId); failures++) {
      try {
        return await this.#answer(checkId);
      } catch (error) {
        if (statusOf(error) === 409 || !this.#waiting.has(checkId)) return;
        if (!isTransient(error)) return this.#server.report(error);
        if (failures > 1) this.#server.report(error);
        await delay(resendDelayMs(failures));
      }
    }
  }

  async #answer(checkId: string): Promise<void> {
    const { transport, workerId } = this.#server;
    const path = `/workers/${workerId}/restore-checks/${encodeURIComponent(checkId)}`;
    const check = await transport.json<RestoreCheck>({ method: "GET", path });
    const answer = (await within(LOAD_TIMEOUT_MS, load(this.#agents.get(check.agent), check))) ?? TOO_SLOW;
    if (this.#waiting.has(checkId)) await transport.json({ method: "POST", path, body: JSON.stringify(answer) });
  }
}
