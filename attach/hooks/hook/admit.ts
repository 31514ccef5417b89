/** Asks the gate for one tool call, and holds the call while the gate is shut. */
import { setTimeout } from "node:timers/promises";
import { type Session, throughOutage } from "@/attach/gate/session";
import { refusalOf } from "@/attach/gate/words";
import type { Program, ToolCall } from "@/attach/hooks/programs/program";
import type { GateAnswer } from "@/lib/contract/engine/sessions";
import { PausepointError } from "@/sdk/src/support/errors";
import { displayText } from "@/sdk/src/support/text";
import type { AgentWatch } from "./agent-watch";
import { digestOf, keyOf } from "./keys";
import { expireWithin, withdraw } from "./settle";

export interface Denial {
  reason: string;
  isKilled?: boolean;
}

export interface Gate {
  session: Session;
  program: Program;
  agent: AgentWatch;
  waitMs: number;
}

/** How long an outage may last before a call that is not held is denied. One that is held waits it out. */
const OUTAGE_MS = 5000;
/** How long one request may take, however slowly its answer trickles in. */
const REQUEST_MS = 10_000;
/** Well within any proxy's limit. */
const POLL_MS = 5000;
/** A server that is shutting down ends each wait at once. */
const LEAST_POLL_MS = 100;
/** The user's own permission prompt comes after the hook, and the report after the tool. */
const MARGIN_MS = 60_000;
const DAY_MS = 86_400_000;
const MOST_ATTEMPTS = 20;

function checked(answer: GateAnswer): GateAnswer {
  const isKnown = ["admitted", "held", "rejected", "duplicate"].includes(answer.decision);
  if (isKnown && typeof answer.effectId === "string") return answer;
  throw new PausepointError("bad_answer", "The server did not answer as Pausepoint does. Check the URL.");
}

/** The request never waits, and the agent's leaving does not abort it. So the hook learns of whatever it admitted. */
async function ask({ session, program }: Gate, call: ToolCall, key: string): Promise<GateAnswer> {
  const timeoutMs = Math.min(Math.round(Math.max(program.timeoutMs(call), 0)) + MARGIN_MS, DAY_MS);
  const request = { key, name: displayText(call.tool), details: call.input, timeoutMs, ifRepeat: "admit" } as const;
  // With the same request key, a hook that is installed twice gets the same admission twice.
  return checked(await session.ask(request, { requestKey: digestOf(key), signal: AbortSignal.timeout(REQUEST_MS) }));
}

async function waitForAnswer(gate: Gate, call: ToolCall, key: string): Promise<GateAnswer> {
  const { session, program, agent, waitMs } = gate;
  const askThrough = (signal: AbortSignal) => throughOutage(() => ask(gate, call, key), signal);
  const until = agent.within(waitMs);
  let answer = await askThrough(agent.within(OUTAGE_MS));
  const { reportsWhileHeldMs } = program;
  // A failure of either step only costs time: effects still expire, and the next ask meets the same fault.
  if (answer.decision === "held" && reportsWhileHeldMs)
    await expireWithin(session, call.thread, reportsWhileHeldMs, until).catch(() => {});
  while (answer.decision === "held") {
    await Promise.allSettled([session.read(POLL_MS, until), setTimeout(LEAST_POLL_MS)]);
    if (until.aborted || agent.hasLeft()) break;
    answer = await askThrough(until);
  }
  return answer;
}

async function answerTo(gate: Gate, call: ToolCall, key: string): Promise<GateAnswer> {
  const giveBack = (why: string) => withdraw(gate.session, key, why).catch(() => {});
  const answer = await waitForAnswer(gate, call, key).catch(async (error: unknown) => {
    await giveBack("The hook got no answer, and denied it.");
    throw error;
  });
  if (!gate.agent.hasLeft()) return answer;
  if (answer.decision === "admitted") await giveBack("The agent had stopped waiting for it.");
  throw new PausepointError("interrupted", "The hook was interrupted.");
}

/** Gives `undefined` if the tool may run. */
export async function admit(gate: Gate, call: ToolCall): Promise<Denial | undefined> {
  let answer: GateAnswer;
  let attempt = 1;
  // An agent that asks again for a call whose success it never reported has put it off, and is about to run it now.
  do answer = await answerTo(gate, call, keyOf(call, attempt++));
  while (answer.decision === "duplicate" && answer.status !== "succeeded" && attempt <= MOST_ATTEMPTS);
  if (answer.decision === "admitted") return undefined;

  const howToWait = `It was held for ${gate.waitMs / 1000} s, which is as long as the hook waits. Tell the user, or make the same call again to go on waiting.`;
  const reason = refusalOf(call.tool, answer, howToWait);
  if (answer.decision !== "rejected") return { reason };
  const run = await gate.session.open(AbortSignal.timeout(REQUEST_MS)).catch(() => undefined);
  return { reason, isKilled: run?.status === "killed" };
}
