"use client";

import { useQuery } from "@tanstack/react-query";
import { Notice } from "@/components/shared/ui/notice";
import { valuesQuery } from "@/lib/client/engine/run/queries";
import { useSituation } from "@/lib/client/engine/run/use-situation";
import { wordsOfBlocker } from "@/lib/domain/engine/views/blocker-words";
import type { RunSummary } from "@/sdk/src/protocol";
import { RepairActions } from "./run-actions";

export function Blockers({ run }: { run: RunSummary }) {
  const situation = useSituation(run);
  // Only this query says what the two effects of a mismatch asked for, because that is a payload.
  const hasMismatch = run.blockers.some(({ code }) => code === "journal_mismatch");
  const detailed = useQuery({ ...valuesQuery(run.id, run.epoch), enabled: hasMismatch }).data?.blockers;
  return run.blockers.map(({ code, message }) => {
    const { title, advice } = wordsOfBlocker(code);
    return (
      <Notice key={code} tone="bad" title={title} actions={situation && <RepairActions run={situation} code={code} />}>
        <p>{detailed?.find((each) => each.message.startsWith(message))?.message ?? message}</p>
        {advice && <p>{advice}</p>}
      </Notice>
    );
  });
}
