"use client";

import { clsx } from "clsx";
import { TimerOff } from "lucide-react";
import type { ReactNode } from "react";
import { AbortButton } from "@/components/engine/controls/abort-button";
import { KillButton } from "@/components/engine/controls/kill-button";
import type { HoldProgress } from "@/lib/contract/engine/dashboard";
import { attachedWords } from "@/lib/domain/engine/views/attached-words";
import { plural } from "@/lib/domain/shared/format";

export function OverdueChoices({ progress, className }: { progress: HoldProgress; className?: string }) {
  const runs = progress.lanes.filter(({ pause }) => pause?.overdue && !pause.stoppedAt).map(({ run }) => run);
  if (runs.length === 0) return null;
  const causes = [...new Set(runs.flatMap((run) => run.overdue?.cause ?? []))];
  const mayBeMore = runs.length === progress.lanes.length && progress.hold.counts.pausing > runs.length;
  const steps = runs.reduce((sum, run) => sum + run.step, 0);
  const attached = runs.filter(({ session }) => session);
  const onWorkers = runs.filter(({ session }) => !session);
  return (
    <section
      aria-label="Overdue"
      className={clsx("min-w-0 overflow-clip rounded-lg border border-bad-solid/50 bg-surface", className)}
    >
      <div className="flex gap-2.5 bg-bad-soft px-4 py-3">
        <TimerOff aria-hidden className="mt-0.5 size-4 shrink-0 text-bad" />
        <div className="wrap-anywhere min-w-0">
          <h2 className="font-medium text-bad">
            {/* The alert leaves out the causes, whose changing times would keep interrupting a screen reader. */}
            <span role="alert">
              {mayBeMore && "At least "}
              {plural(runs.length, "run is", "runs are")} past the budget
            </span>
          </h2>
          <p className="text-ink-soft">{causes.slice(0, 3).join(" ")}</p>
        </div>
      </div>
      <div className="grid max-md:divide-y md:auto-cols-fr md:grid-flow-col md:divide-x">
        <Option title="Wait" action={<p className="flex items-center text-ink-faint md:h-8">You are waiting now.</p>}>
          Costs only time. Work in flight finishes and is recorded, and no new effect can start meanwhile.
        </Option>
        {onWorkers.length > 0 && (
          <Option title="Abort the effects" action={<AbortButton runs={onWorkers} />}>
            Keeps the work, but an aborted effect may still have happened. Its run is blocked until someone records
            whether it did.
          </Option>
        )}
        {attached.length > 0 && (
          <Option title="Stop waiting" action={<AbortButton runs={attached} />}>
            {attachedWords.stopWaiting} The stop is in doubt until someone records whether it did.
          </Option>
        )}
        <Option title="Kill" action={<KillButton runs={runs}>Kill {plural(runs.length, "run")}</KillButton>}>
          Cannot be resumed: {onWorkers.length > 0 && `the work ends after ${plural(steps, "finished step")}, and `}
          effects in flight are left unknown. {attached.length > 0 && "An attached agent's process is not ended."}
        </Option>
      </div>
    </section>
  );
}

function Option({ title, action, children }: { title: string; action: ReactNode; children: ReactNode }) {
  return (
    <div className="flex flex-col items-start p-4">
      <h3 className="font-medium">{title}</h3>
      <p className="mb-3 flex-1 text-ink-soft">{children}</p>
      {action}
    </div>
  );
}
