import { useQuery } from "@tanstack/react-query";
import { RewindButton } from "@/components/engine/run/repairs/rewind-button";
import { FullValueLink, ValueBlock } from "@/components/engine/status/value-view";
import { Fact, Facts } from "@/components/shared/ui/facts";
import { Loaded } from "@/components/shared/ui/states";
import { Duration, Time } from "@/components/shared/ui/time";
import { checkpointQuery } from "@/lib/client/engine/run/queries";
import { useUrlOf } from "@/lib/client/shared/navigation";
import type { EventData } from "@/lib/contract/engine/events";
import { formatBytes } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";
import { DifferenceList } from "./difference-list";

type Saved = EventData["checkpoint.saved"];

export function CheckpointPanel({ run, saved, at }: { run: RunSummary; saved: Saved; at: number }) {
  const urlOf = useUrlOf();
  const query = useQuery(checkpointQuery(run.id, saved.number));
  const changesLabel = saved.cause === "step" ? `Changes in step ${saved.step - 1}` : "Changes by the migration";
  return (
    <>
      <Facts>
        <Fact label="Saved">
          <Time at={at} />
        </Fact>
        <Fact label="Checkpoint number">{saved.number}</Fact>
        <Fact label="Size">{formatBytes(saved.sizeBytes)}</Fact>
        <Fact label="Version">{saved.version}</Fact>
        <Fact label="Longest unsaved stretch">
          <Duration ms={saved.gapMs} />
        </Fact>
      </Facts>
      <Loaded query={query}>
        {({ state, difference }) => (
          <div className="grid gap-4 @2xl:grid-flow-col @2xl:auto-cols-fr">
            {difference && <DifferenceList label={changesLabel} difference={difference} />}
            <ValueBlock
              label="State"
              value={state}
              action={<FullValueLink href={urlOf("getCheckpoint", { runId: run.id, number: saved.number })} />}
            />
          </div>
        )}
      </Loaded>
      <div>
        <RewindButton run={run} checkpoint={saved.number} size="sm">
          Go back to this checkpoint
        </RewindButton>
      </div>
    </>
  );
}
