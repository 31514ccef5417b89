"use client";

import type { ReactNode } from "react";
import { DoubtList } from "@/components/engine/status/doubt-list";
import { HoldLine } from "@/components/engine/status/hold-line";
import { RunLink } from "@/components/engine/status/run-link";
import { ValueView } from "@/components/engine/status/value-view";
import { Notice } from "@/components/shared/ui/notice";
import type { ResumePreview } from "@/lib/contract/engine/dashboard";
import { attachedWords } from "@/lib/domain/engine/views/attached-words";
import { formatCount, plural } from "@/lib/domain/shared/format";

function startingCount({ starting }: ResumePreview): number {
  return starting.reduce((sum, { count }) => sum + count, 0);
}

function titleOfAttached({ count, effectCount }: ResumePreview["attached"]): string {
  const runs = plural(count, "attached run");
  return effectCount > 0
    ? `${plural(effectCount, "held effect")} may run at once, as ${runs} ${count === 1 ? "gets its" : "get their"} tools back`
    : `${runs} may use ${count === 1 ? "its" : "their"} tools again`;
}

/** Give `project` if the resume also reaches other projects, which the preview leaves out. */
export function ResumePreviewView({ preview, project }: { preview: ResumePreview; project?: string | undefined }) {
  const where = project ? ` in ${project}` : "";
  const { starting, effects, effectCount, unloadable, doubts, staying, blocked } = preview;
  // During an upgrade an older replica may answer, which knows no attached runs.
  const { attached = { count: 0, effects: [], effectCount: 0 } } = preview;
  const count = startingCount(preview);
  return (
    <>
      {unloadable.map(({ agent, count, why }) => (
        <Notice key={agent + why} tone="warn" title={`No connected worker can load ${plural(count, `${agent} run`)}`}>
          {why} If you resume now, {count === 1 ? "it waits" : "they wait"} for one that can, and nothing is lost.
        </Notice>
      ))}
      <div className="divide-y rounded-lg border">
        <Part title={count === 0 ? `No run will start${where}` : `${plural(count, "run")} will go on${where}`}>
          {count > 0 && <li>{starting.map(({ agent, count }) => `${formatCount(count)} ${agent}`).join(", ")}</li>}
        </Part>
        {doubts.total > 0 && (
          <Part title="Some of these runs may not have fully stopped">
            <li>
              <DoubtList doubts={doubts.first} total={doubts.total} />
            </li>
          </Part>
        )}
        {attached.count > 0 && (
          <Part title={titleOfAttached(attached)} unlisted={attached.effectCount - attached.effects.length}>
            <li>
              {attached.effectCount === 0
                ? "Nothing is replayed. An attached agent goes on only by asking for its next effect."
                : `${attachedWords.resume} To reject one, open its run.`}
            </li>
            <HeldEffects effects={attached.effects} />
          </Part>
        )}
        {effectCount > 0 ? (
          <Part title={`${plural(effectCount, "effect")} will fire first`} unlisted={effectCount - effects.length}>
            <li>These are held at the gate. To stop one for good, open its run and reject it.</li>
            <HeldEffects effects={effects} />
          </Part>
        ) : (
          count > attached.count && (
            <Part title={`No effect ${attached.effectCount > 0 ? "of a worker's run " : ""}is waiting at the gate`}>
              <li>
                {attached.count > 0 ? "Workers' runs" : "Runs"} go on from their checkpoints, and may reach new effects
                at once.
              </li>
            </Part>
          )
        )}
        {staying.count > 0 && (
          <Part
            title={`${plural(staying.count, "run")} will stay held`}
            unlisted={staying.groups.reduce((left, { count }) => left - count, staying.count)}
          >
            {staying.groups.map(({ hold, count, otherHolds }, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: two groups can have the same newest hold
              <li key={index}>
                {plural(count, "run")} by {otherHolds > 0 && `${plural(otherHolds + 1, "hold")}. The newest: `}
                <HoldLine hold={hold} />
              </li>
            ))}
          </Part>
        )}
        {blocked.count > 0 && (
          <Part title={`${plural(blocked.count, "run")} blocked`} unlisted={blocked.count - blocked.runs.length}>
            {blocked.runs.map((run) => (
              <li key={run.id}>
                <RunLink run={run} className="text-ink" /> {run.blockers[0]?.message}
              </li>
            ))}
            <li>A blocked run goes on only once its blocker has cleared.</li>
          </Part>
        )}
      </div>
    </>
  );
}

function HeldEffects({ effects }: Pick<ResumePreview, "effects">) {
  return effects.map(({ agent, effect }) => (
    <li key={effect.id} className="rounded-md bg-canvas px-3 py-2 text-ink">
      <div className="flex flex-wrap justify-between gap-x-4">
        <span className="font-medium">{effect.label ?? effect.key}</span>
        <RunLink run={{ id: effect.runId, agent }} />
      </div>
      {effect.details !== null && <ValueView value={effect.details} openDepth={effects.length > 3 ? 0 : 1} />}
    </li>
  ));
}

function Part({ title, unlisted = 0, children }: { title: string; unlisted?: number; children: ReactNode }) {
  return (
    <div className="px-3 py-2.5">
      <h3 className="font-medium">{title}</h3>
      <ul className="wrap-anywhere flex flex-col gap-1.5 text-ink-soft">
        {children}
        {unlisted > 0 && <li>And {formatCount(unlisted)} more.</li>}
      </ul>
    </div>
  );
}
