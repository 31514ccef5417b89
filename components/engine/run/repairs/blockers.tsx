"use client";

import type { ReactNode } from "react";
import { AcceptRestoreButton } from "@/components/engine/controls/accept-restore-button";
import { ButtonLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import type { BlockerCode, RunSummary } from "@/sdk/src/protocol";
import { RetryButton } from "./retry-and-advance";
import { RewindButton } from "./rewind-button";

interface Repair {
  title: string;
  advice?: string;
  actions?: ReactNode;
}

function repairsFor(run: RunSummary): Record<BlockerCode, Repair> {
  const retry = <RetryButton runId={run.id} />;
  const goBack = <RewindButton run={run}>Go back to a checkpoint</RewindButton>;
  const discard = (
    <RewindButton run={run} checkpoint="current">
      Discard the journal
    </RewindButton>
  );
  const both = (first: ReactNode, second: ReactNode) => (
    <>
      {first}
      {second}
    </>
  );
  return {
    effect_unknown: { title: "An effect may or may not have happened" },
    version_unsupported: {
      title: "No connected worker can load this run",
      advice: "This clears by itself when such a worker connects.",
      actions: both(<ButtonLink href={`/agents/${run.agent}`}>Open the agent</ButtonLink>, discard),
    },
    journal_mismatch: {
      title: "The code no longer matches the half-done step",
      advice: "Deploy the code that began the step and retry, or discard the journal to begin the step again.",
      actions: both(retry, discard),
    },
    checkpoint_invalid: {
      title: "Its checkpoint cannot be loaded",
      advice:
        "The stored checkpoint has not been changed. Fix the migration or the schema and retry, or go back to an earlier checkpoint.",
      actions: both(retry, goBack),
    },
    lease_lost: { title: "A lease has lapsed", actions: <RetryButton runId={run.id}>Take it again</RetryButton> },
    resume_failed: {
      title: "It made no progress after it was resumed",
      advice: "Look at its worker's log, then retry.",
      actions: both(retry, goBack),
    },
    restored: { title: "It was restored from a backup", actions: <AcceptRestoreButton runId={run.id} /> },
    write_refused: {
      title: "The server refused what its worker sent",
      advice: "Its last good checkpoint is safe. Fix the cause, then retry.",
      actions: both(retry, goBack),
    },
  };
}

export function Blockers({ run }: { run: RunSummary }) {
  const repairs: Partial<Record<string, Repair>> = repairsFor(run);
  return run.blockers.map(({ code, message }) => {
    // A newer server may know more codes than this page does.
    const { title, advice, actions } = repairs[code] ?? { title: "It is blocked" };
    return (
      <Notice key={code} tone="bad" title={title} actions={actions}>
        <p>{message}</p>
        {advice && <p>{advice}</p>}
      </Notice>
    );
  });
}
