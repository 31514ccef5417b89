"use client";

import { useQuery } from "@tanstack/react-query";
import { useSelection } from "@/components/engine/run/shared/use-selection";
import { Stack } from "@/components/engine/status/value-view";
import { Button } from "@/components/shared/ui/button";
import { ButtonLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import { Ago } from "@/components/shared/ui/time";
import { recoveryQuery } from "@/lib/client/engine/run/queries";
import { checkpointActivityId } from "@/lib/domain/engine/timeline/activities";
import { stepThrew } from "@/lib/domain/engine/views/step-words";
import { wordsOfWarning } from "@/lib/domain/engine/views/warning-words";
import { formatAge } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";
import { describeError } from "@/sdk/src/protocol";

/** What is wrong, or about to be, without blocking the run. */
export function Warnings({ run }: { run: RunSummary }) {
  return (
    <>
      {run.saveError !== null && <SaveError run={run} />}
      {(run.status === "paused" || run.status === "queued") && <Unloadable run={run} />}
      {run.coarse && (
        <Notice tone="warn" title={`${formatAge(run.workAtRiskMs ?? 0)} of work is not saved`}>
          That is past this agent's threshold, and a pause or a crash now would lose it. Split the long work into
          several calls or steps, each of which is saved as it ends.
        </Notice>
      )}
      {run.warnings.map(({ code, message }) => (
        <Notice key={code} tone="warn" title={wordsOfWarning(code).title}>
          <p>{message}</p>
          <p>{wordsOfWarning(code).advice}</p>
        </Notice>
      ))}
      {run.error && (
        <Notice tone={run.status === "failed" ? "bad" : "warn"} title={describeError(run.error)}>
          {run.status !== "failed" && `${stepThrew(run.step)} this on attempt ${run.failures}.`}
          {run.error.stack && <Stack text={run.error.stack} />}
        </Notice>
      )}
    </>
  );
}

function SaveError({ run }: { run: RunSummary }) {
  const checkpoint = useQuery(recoveryQuery(run.id)).data?.checkpoint;
  const { inspect } = useSelection();
  return (
    <Notice
      tone="bad"
      title="Its work cannot be saved"
      actions={
        checkpoint ? (
          <Button onClick={() => inspect(checkpointActivityId(checkpoint))}>Inspect the last good checkpoint</Button>
        ) : undefined
      }
    >
      <p>{run.saveError}</p>
      <p>
        Its worker keeps trying.{" "}
        {run.lastCheckpointAt ? (
          <>
            The last good checkpoint was saved <Ago at={run.lastCheckpointAt} />.
          </>
        ) : (
          "It has no checkpoint yet."
        )}
      </p>
    </Notice>
  );
}

function Unloadable({ run }: { run: RunSummary }) {
  const reason = useQuery(recoveryQuery(run.id)).data?.unloadable;
  if (!reason) return null;
  return (
    <Notice
      tone="warn"
      title="No connected worker can load this run"
      actions={<ButtonLink href={`/agents/${run.agent}`}>Open the agent</ButtonLink>}
    >
      {reason}
    </Notice>
  );
}
