/** `pausepoint hook`: one process for one event of a coding agent. */
import { writeSync } from "node:fs";
import { basename } from "node:path";
import { resolveGateTarget } from "@/attach/credentials/target";
import { Session } from "@/attach/gate/session";
import { failureOf } from "@/attach/gate/words";
import { programs } from "@/attach/hooks/programs";
import { callIn, type Payload, textIn } from "@/attach/hooks/programs/program";
import { MAX_LABEL_VALUE } from "@/lib/contract/shared/codes";
import { Transport } from "@/sdk/src/http/transport";
import { displayText, messageOf } from "@/sdk/src/support/text";
import { admit, type Denial } from "./admit";
import { onStopSignal, watchAgent } from "./agent-watch";
import { type HookArguments, parseArguments } from "./arguments";
import { Input } from "./input";
import { endsTool, recordRead } from "./record-read";
import { settle } from "./settle";

/**
 * Before a tool, only 2 blocks it. Elsewhere 2 does harm: at Stop it makes the agent go on, and it erases a prompt.
 * With 0 and no reply, the program still asks the user's permission as it would have.
 */
const exitCodes = { goOn: 0, warn: 1, block: 2 } as const;

/** Longer than Claude Code lets a background command run, since a new run would know nothing of that command. */
const IDLE_MS = 4 * 3_600_000;

/** Whatever else is slow, the hook answers this soon after its wait, which is before the program gives up on it. */
const OVERTIME_MS = 25_000;

function sessionOf({ program, agent, credentials }: HookArguments, payload: Payload): Session {
  const folder = displayText(basename(String(payload.cwd ?? "")).slice(0, MAX_LABEL_VALUE));
  return new Session(new Transport(resolveGateTarget({ credentials })), {
    agent,
    key: textIn(payload, "session_id"),
    via: program.name,
    labels: folder ? { folder } : {},
    idleMs: IDLE_MS,
  });
}

async function handle(options: HookArguments, payload: Payload): Promise<Denial | undefined> {
  const { program, waitMs, isNamedReadOnly } = options;
  const { tool_name: tool } = payload;
  if (typeof tool === "string" && (isNamedReadOnly(tool) || program.reading.includes(tool)) && endsTool(payload)) {
    try {
      await recordRead(sessionOf(options, payload), program, payload, resolveGateTarget(options).token);
    } catch {
      // A read that cannot be reported has done no harm, so the user is not warned of it.
    }
    return undefined;
  }
  if (typeof tool === "string" && isNamedReadOnly(tool)) return undefined;
  const call = program.gateEvents.includes(textIn(payload, "hook_event_name")) ? callIn(payload) : undefined;
  const endings = program.endings(payload);
  if (call ? program.passes(call, payload) : !endings) return undefined;
  const session = sessionOf(options, payload);
  if (endings) await settle(session, endings);
  return call && admit({ session, program, waitMs, agent: watchAgent() }, call);
}

function exit(code: number, message: string, reply = ""): never {
  try {
    writeSync(2, `${message}\n`);
    writeSync(1, reply);
  } finally {
    process.exit(code);
  }
}

export async function runHook(args: string[]): Promise<never> {
  // If Node.js ever ran out of work before the hook had an answer, it would exit with 0.
  process.exitCode = exitCodes.block;
  const input = new Input();
  let tool = "The tool";
  function fail(error: unknown): never {
    const { event } = input;
    const mayBeGate =
      event === undefined || Object.values(programs).some(({ gateEvents }) => gateEvents.includes(event));
    if (mayBeGate) exit(exitCodes.block, failureOf(tool, error));
    exit(exitCodes.warn, `Pausepoint was not told of ${event}. ${messageOf(error)}`);
  }
  process.on("uncaughtException", fail);
  onStopSignal(() => fail("The hook was interrupted."));

  try {
    const payload = await input.read();
    if (typeof payload.tool_name === "string") tool = displayText(payload.tool_name);
    const options = parseArguments(args);
    setTimeout(() => fail("The hook ran out of time."), options.waitMs + OVERTIME_MS - performance.now());
    const denial = await handle(options, payload);
    if (!denial) process.exit(exitCodes.goOn);
    const { reason, isKilled = false } = denial;
    exit(exitCodes.block, reason, options.program.denial(textIn(payload, "hook_event_name"), reason, isKilled));
  } catch (error) {
    fail(error);
  }
}
