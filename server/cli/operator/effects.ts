/** Listing and choosing the effects that wait for an operator, for `resolve` and `reject`. */
import { inLines } from "@/lib/domain/engine/values/readable";
import { inStep } from "@/lib/domain/engine/views/step-words";
import { shortId } from "@/lib/domain/shared/format";
import type { Effect, Json, RunSummary } from "@/sdk/src/protocol";
import { usageError } from "./command";
import { type Line, toned } from "./terminal";

export function effectLines({ session }: RunSummary, effect: Effect): Line[] {
  const { id, label, key, step, note, idempotencyKey, details, repeatOf } = effect;
  const remark = repeatOf
    ? `It repeats the unknown effect ${shortId(repeatOf)}, and waits until that is settled.`
    : note;
  return [
    [toned("strong", shortId(id)), `  "${label ?? key}"${session ? "" : inStep(step)}. ${remark ?? ""}`.trimEnd()],
    // An attached agent is never given an idempotency key, so only its own key can have reached the other system.
    session ? `  Key: ${key}` : `  Idempotency key: ${idempotencyKey}`,
    ...(details === null ? [] : inLines(details as Json, "Details: ").map((line) => `  ${line}`)),
  ];
}

export function chooseEffect(effects: Effect[], status: "unknown" | "held", given: string): Effect {
  const [effect, other] = effects.filter(({ id }) => given.length >= 8 && id.startsWith(given.toLowerCase()));
  if (effect && !other) return effect;
  const ids = effects.map(({ id }) => id).join(", ");
  throw usageError(
    `"${given}" is not the id of one ${status} effect of this run. ${ids ? `Choose from ${ids}.` : "It has none."}`,
  );
}
