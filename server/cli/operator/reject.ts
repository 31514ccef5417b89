import { foreseeHeldEffects } from "@/lib/domain/engine/views/gate-words";
import { foreseeAttachedRejection, foreseeRejection } from "@/lib/domain/engine/ways/advice";
import { shortId } from "@/lib/domain/shared/format";
import type { Effect, RunSummary } from "@/sdk/src/protocol";
import type { Api } from "@/server/shared/api-client";
import { onlyOnce } from "./arguments";
import {
  type CommonOptions,
  commandIn,
  operate,
  operatorCommand,
  type Result,
  type Session,
  usageError,
} from "./command";
import { chooseEffect, effectLines } from "./effects";
import { heldEffectsOf, resolveRunId } from "./lookup";

interface RejectOptions extends CommonOptions {
  reason?: string;
}

function list(api: Api, run: RunSummary, held: Effect[]): Result {
  const advice = [
    foreseeHeldEffects(run),
    ...(run.session ? [] : ["If its code does not catch the error of a rejection, the run fails."]),
    `To refuse one, run \`${commandIn(api, `reject ${shortId(run.id)} EFFECT --reason TEXT`)}\`.`,
  ];
  return {
    json: { heldEffects: held },
    lines:
      held.length === 0
        ? ["The run has no effect held at the gate."]
        : [...held.flatMap((effect) => effectLines(run, effect)), ...advice],
  };
}

async function reject(
  { api }: Session,
  typedRun: string,
  typedEffect: string | undefined,
  { reason }: RejectOptions,
): Promise<Result> {
  if (typedEffect === undefined && reason !== undefined)
    throw usageError(`Name the effect. \`${commandIn(api, `reject ${typedRun}`)}\` lists them.`);
  if (typedEffect !== undefined && reason === undefined) throw usageError("Say why, with --reason. The agent sees it.");

  const runId = await resolveRunId(api, typedRun);
  const [run, held] = await Promise.all([api.call("getRun", { runId }), heldEffectsOf(api, runId)]);
  if (typedEffect === undefined || reason === undefined) return list(api, run, held);
  const effect = chooseEffect(held, "held", typedEffect);
  const rejected = await api.call("rejectEffect", { runId, effectId: effect.id, reason });
  const outlook = run.session ? foreseeAttachedRejection(effect) : foreseeRejection(run, effect).atOnce;
  return { json: rejected, lines: [`Rejected "${effect.label ?? effect.key}".`, outlook] };
}

export const rejectCommand = operatorCommand("reject", [
  "3f2a9c1e",
  '3f2a9c1e 7b1d04aa --reason "that is the wrong account"',
])
  .description("list the effects held at a run's gate, or reject one")
  .argument("<run>", "a run's id, or its first 8 characters")
  .argument("[effect]", "a held effect's id, or its first 8 characters")
  .option("--reason <text>", "why, for the agent and the record; needed with an effect", onlyOnce)
  .action((run: string, effect: string | undefined, options: RejectOptions) =>
    operate(options, (session) => reject(session, run, effect, options)),
  );
