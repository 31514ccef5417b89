"use client";

import { PageHeader } from "@/components/shared/ui/page";
import { Card } from "@/components/shared/ui/section";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { AttachSteps } from "./attach-steps";
import { attachedWays, usualWay, workerWays } from "./ways";
import { WorkerSteps } from "./worker-steps";

const ways = [...workerWays, ...attachedWays];

export function Onboarding({ publicUrl }: { publicUrl: string }) {
  const [params, setParams] = useUrlParams();
  const chosen = ways.find(({ id }) => id === params.get("way")) ?? usualWay;

  return (
    <div className="mx-auto flex w-full max-w-3xl flex-col gap-4 px-4 py-5 md:py-10">
      <PageHeader title="Connect an agent" description="It connects to this server, and needs no open port." />
      <fieldset aria-label="Way in" className="grid min-w-0 grid-cols-2 gap-2 sm:grid-cols-3">
        {ways.map((way) => (
          <button
            key={way.id}
            type="button"
            aria-pressed={way === chosen}
            onClick={() => setParams({ way: way === usualWay ? null : way.id, name: null })}
            className="flex flex-col rounded-lg border bg-surface px-3 py-2 text-left hover:border-line-strong aria-pressed:border-ink aria-pressed:shadow-[inset_0_0_0_1px_var(--color-ink)]"
          >
            <span className="font-medium">{way.label}</span> <span className="text-ink-faint text-xs">{way.suits}</span>
          </button>
        ))}
      </fieldset>
      <Card>
        <p className="border-b p-4 md:px-5">{chosen.pause}</p>
        {/* The others stay mounted, so that a token which cannot be shown again survives a look at another way. */}
        {workerWays.map((way) => (
          <WorkerSteps key={way.id} way={way} publicUrl={publicUrl} isChosen={way === chosen} />
        ))}
        {attachedWays.map((way) => (
          <AttachSteps key={way.id} way={way} publicUrl={publicUrl} isChosen={way === chosen} />
        ))}
      </Card>
    </div>
  );
}
