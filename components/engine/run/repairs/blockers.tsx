"use client";

import { useQuery } from "@tanstack/react-query";
import { Notice } from "@/components/shared/ui/notice";
import { valuesQuery } from "@/lib/client/engine/run/queries";
import { useSituation } from "@/lib/client/engine/run/use-situation";
import type { BlockerCode, RunSummary } from "@/sdk/src/protocol";
import { RepairActions } from "./run-actions";

const words: Record<BlockerCode, { title: string; advice?: string }> = {
  effect_unknown: { title: "An effect may or may not have happened" },
  version_unsupported: {
    title: "No connected worker can load this run",
    advice: "This clears by itself when such a worker connects.",
  },
  journal_mismatch: {
    title: "The replay does not match the journal",
    advice:
      "If the code has changed, deploy the code that began the step, and retry. Or begin the step again, which discards its journal and may repeat its effects. For a function agent, the step is the whole function.",
  },
  checkpoint_invalid: {
    title: "Its checkpoint cannot be loaded",
    advice:
      "The stored checkpoint has not been changed. Fix the migration or the schema and retry, or go back to an earlier checkpoint.",
  },
  lease_lost: { title: "A lease has lapsed" },
  resume_failed: { title: "It made no progress after it was resumed", advice: "Look at its worker's log, then retry." },
  restored: { title: "It was restored from a backup" },
  write_refused: {
    title: "The server refused what its worker sent",
    advice: "Its last good checkpoint is safe. Fix the cause, then retry.",
  },
};

export function Blockers({ run }: { run: RunSummary }) {
  const situation = useSituation(run);
  // Only this query says what the two effects of a mismatch asked for, because that is a payload.
  const hasMismatch = run.blockers.some(({ code }) => code === "journal_mismatch");
  const detailed = useQuery({ ...valuesQuery(run.id, run.epoch), enabled: hasMismatch }).data?.blockers;
  return run.blockers.map(({ code, message }) => {
    // A newer server may know more codes than this page does.
    const { title, advice } = words[code] ?? { title: "It is blocked" };
    return (
      <Notice key={code} tone="bad" title={title} actions={situation && <RepairActions run={situation} code={code} />}>
        <p>{detailed?.find((each) => each.message.startsWith(message))?.message ?? message}</p>
        {advice && <p>{advice}</p>}
      </Notice>
    );
  });
}
