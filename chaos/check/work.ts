import { isDeepStrictEqual } from "node:util";
import type { EventView } from "@/lib/contract/engine/events";
import type { Run } from "@/sdk/src/protocol";
import {
  digestOf,
  type Input,
  kindOf,
  orderOf,
  type Payment,
  type Result,
  shapeOf,
  type Turn,
} from "../shared/workload";
import { type EvidenceIndex, nameOf, operationOf } from "./evidence-index";

function* checkJournal(runId: string | null, events: EventView[]): Iterable<string> {
  const done = new Set<string>();
  let steps = 0;
  for (const event of events) {
    if (event.type === "checkpoint.saved" && event.data.cause === "step" && event.data.step !== ++steps) {
      yield `run ${runId} saved step ${event.data.step} where step ${steps} was due`;
    }
    if (event.type !== "operation.started" && event.type !== "operation.ended" && event.type !== "effect.resolved") {
      continue;
    }
    const name = operationOf(event);
    if (done.has(name)) yield `${name} had its result, and then came ${event.type}`;
    if (event.type === "operation.ended" && event.data.status === "succeeded") done.add(name);
    if (event.type === "effect.resolved" && event.data.happened) done.add(name);
  }
}

function* checkTurn(indexed: EvidenceIndex, runId: string, step: number, turn: Turn): Iterable<string> {
  const ofStep = indexed.attemptsByRun.get(runId)?.filter((attempt) => attempt.step === step && !attempt.order) ?? [];
  for (const [index, kind] of shapeOf(step).effects.entries()) {
    const name = nameOf({ runId, step, key: kind });
    const attempts = ofStep.filter(({ key }) => kindOf(key) === kind);
    if (!attempts.some(({ outcome, receipt }) => outcome === "landed" && receipt === turn.receipts[index])) {
      yield `${name} gave the run a receipt that the ledger never gave for it`;
    }
    if (attempts.some(({ plan }) => plan !== turn.plan)) yield `${name} acted on a plan that the run then lost`;
  }
  const child = turn.child && indexed.runs.get(turn.child.id);
  if (turn.child && (child?.parentId !== runId || (child.result as Result | null)?.digest !== turn.child.digest)) {
    yield `run ${runId}, step ${step}, was given a result that is not its child's`;
  }
}

function* checkPayment(indexed: EvidenceIndex, runId: string, payment: Payment, turns: Turn[]): Iterable<string> {
  const order = orderOf(runId, payment);
  const receipt = turns.map(({ paid }) => paid[payment.step]).find((each) => typeof each === "number");
  if (receipt === undefined) {
    if (payment.onError !== "move-on") yield `${order} was never paid`;
  } else if (
    !indexed.evidence.attempts.some(
      (each) => each.receipt === receipt && each.outcome === "landed" && each.order === order,
    )
  ) {
    yield `${order} gave the run a receipt that the ledger never gave for it`;
  }
}

function* checkResult(indexed: EvidenceIndex, run: Run, children: number): Iterable<string> {
  const { turns, digest } = run.result as Result;
  const { steps, receivesAt, spawnsAt, payments, padding } =
    indexed.evidence.observations.runs.get(run.id)?.input ?? (run.input as Input);
  if (turns.length !== steps) yield `run ${run.id} took ${turns.length} of its ${steps} steps`;
  if (digest !== digestOf(turns.map(({ plan }) => plan.repeat(padding)))) yield `run ${run.id} had its state changed`;
  if (children !== spawnsAt.length) yield `run ${run.id} has ${children} children for ${spawnsAt.length} spawns`;
  const read = receivesAt.map((step) => turns[step]?.message);
  if (!isDeepStrictEqual(read, [...receivesAt.keys()])) yield `run ${run.id} read its messages as ${read}`;
  for (const [step, turn] of turns.entries()) yield* checkTurn(indexed, run.id, step, turn);
  for (const payment of payments) yield* checkPayment(indexed, run.id, payment, turns);
}

export function* checkWork(indexed: EvidenceIndex): Iterable<string> {
  for (const [runId, events] of indexed.eventsByRun) yield* checkJournal(runId, events);
  const { runs } = indexed.evidence;
  for (const run of runs.filter(({ id, status }) => status === "completed" && !indexed.isAttached(id))) {
    yield* checkResult(indexed, run, runs.filter(({ parentId }) => parentId === run.id).length);
  }
}
