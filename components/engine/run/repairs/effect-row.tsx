import type { ReactNode } from "react";
import { ValueView } from "@/components/engine/status/value-view";
import { Badge } from "@/components/shared/ui/badge";
import { inStep } from "@/lib/domain/engine/views/step-words";
import type { Effect, RunSummary } from "@/sdk/src/protocol";

export function effectName({ label, key }: Effect): string {
  return label ?? key;
}

interface EffectRowProps {
  run: RunSummary;
  effect: Effect;
  actions: ReactNode;
  children?: ReactNode;
}

/** An effect with its details, and what can be done about it. */
export function EffectRow({ run, effect, actions, children }: EffectRowProps) {
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-2">
        <p className="wrap-anywhere min-w-0">
          <span className="font-medium">{effectName(effect)}</span>{" "}
          {!run.session && <span className="text-ink-faint">{inStep(effect.step)}</span>}{" "}
          {effect.idempotent && <Badge>idempotent</Badge>}
        </p>
        <div className="flex flex-wrap gap-2">{actions}</div>
      </div>
      {children}
      {effect.details === null ? (
        <p className="text-ink-faint">The agent gave no details for it.</p>
      ) : (
        <div className="rounded-md border bg-canvas px-3 py-2">
          <ValueView value={effect.details} />
        </div>
      )}
    </li>
  );
}
