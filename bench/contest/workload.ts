import { randomBytes } from "node:crypto";
import { Agent, request } from "node:http";

/**
 * What a run does at each step, in every system.
 *
 *   empty             nothing
 *   effect            appends to the ledger
 *   call-then-effect  waits as for a model, which may safely be cut short, and then appends
 *   slow-effect       waits and appends as one act, as a slow payment does
 *   transcript        adds a message to the run's transcript, and ends after `steps` of them
 */
export type Workload =
  { kind: "empty" | "effect" | "call-then-effect" | "slow-effect" } | { kind: "transcript"; steps: number };

export const WAIT_MS = 200;
export const MESSAGE_BYTES = 2048;

/** Random, so that no system gains by compressing it. */
export const newMessage = (): string => randomBytes((MESSAGE_BYTES * 3) / 4).toString("base64");

export interface LedgerEntry {
  run: string;
  step: number;
  /** From asking for the effect to being let run it, where there is a gate. */
  gateMs?: number;
}

const agent = new Agent({ keepAlive: true });

/** The effect. The ledger takes no idempotency key, so an effect that is done twice shows twice. */
export function append(entry: LedgerEntry): Promise<void> {
  return new Promise((resolve, reject) => {
    request(process.env.LEDGER_URL as string, { method: "POST", agent }, (answer) => answer.resume().on("end", resolve))
      .on("error", reject)
      .end(JSON.stringify(entry));
  });
}
