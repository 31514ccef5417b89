import type { Context } from "hono";
import { claimRuns, planClaims } from "@/lib/services/engine/dispatch/claim";
import { admitStream, takeSignals } from "@/lib/services/engine/dispatch/signals";
import { readLiveConnectionIds } from "@/lib/services/engine/queries/workers";
import { heartbeatMsOf } from "@/lib/services/engine/workers/heartbeat";
import type { Services } from "@/lib/services/shared/context";
import type { WorkerMessage } from "@/sdk/src/protocol";
import type { ApiEnv } from "@/server/api/shared/router";
import { type EventStream, openEventStream } from "./event-stream";

interface Line {
  stream: EventStream;
  /** Set while a claim is under way: the signals sent meanwhile, which may have overtaken their assignments. */
  sentDuringClaim?: WorkerMessage[] | undefined;
}

/** The workers' streams that this process holds, by connection id. */
const lines = new Map<string, Line>();

function send({ stream }: Line, messages: WorkerMessage[]): void {
  stream.send(messages.map((data) => ({ data })));
}

export async function streamToWorker(c: Context<ApiEnv>, input: unknown): Promise<Response> {
  const { caller } = c.var;
  const { connectionId } = await admitStream(caller, input);
  lines.get(connectionId)?.stream.end();
  const line: Line = { stream: openEventStream(c) };
  if (line.stream.ended.aborted) return line.stream.response;

  lines.set(connectionId, line);
  const ping = (): void => send(line, [{ type: "ping" }]);
  const pinging = setInterval(ping, heartbeatMsOf(caller));
  line.stream.ended.addEventListener("abort", () => {
    clearInterval(pinging);
    lines.delete(connectionId);
  });
  ping();
  caller.wake(["workers"]);
  return line.stream.response;
}

/** After a failed query, nobody knows whether it committed. Ending the streams makes their workers register again. */
async function orEnd<Result>(affected: Line[], query: Promise<Result>): Promise<Result> {
  try {
    return await query;
  } catch (error) {
    for (const { stream } of affected) stream.end();
    throw error;
  }
}

/** Nothing more is sent on a connection that is over, and its pings would keep a worker from ever finding that out. */
export async function endDeadStreams({ db }: Services): Promise<void> {
  const open = [...lines];
  if (open.length === 0) return;
  const live = await readLiveConnectionIds(db.orm);
  for (const [connectionId, { stream }] of open) if (!live.has(connectionId)) stream.end();
}

export async function deliverSignals(services: Services): Promise<void> {
  if (lines.size === 0) return;
  const signals = await orEnd([...lines.values()], takeSignals(services, lines.keys()));
  for (const [connectionId, line] of lines) {
    const messages = signals.filter((signal) => signal.connectionId === connectionId).map(({ message }) => message);
    send(line, messages);
    line.sentDuringClaim?.push(...messages.filter(({ type }) => type !== "lease_task"));
  }
}

/** Says whether a claim came up short, as one does that passes over rows which another transaction has locked. */
export async function handOutRuns(services: Services): Promise<boolean> {
  const open = [...lines].filter(([, { stream }]) => !stream.isBackedUp).map(([connectionId]) => connectionId);
  if (open.length === 0) return false;
  let cameUpShort = false;
  for (const offer of await planClaims(services, new Set(open))) {
    const line = lines.get(offer.connectionId);
    if (!line) continue;
    const overtaking: WorkerMessage[] = [];
    line.sentDuringClaim = overtaking;
    const assignments = await orEnd([line], claimRuns(services, offer));
    line.sentDuringClaim = undefined;
    cameUpShort ||= assignments.length < offer.limit;
    if (assignments.length === 0) continue;
    send(line, [...assignments, ...overtaking]);
    if (assignments.length === offer.limit) services.wake(["workers"]);
  }
  return cameUpShort;
}
