"use client";

import { useQuery } from "@tanstack/react-query";
import { ValueBlock } from "@/components/engine/run/shared/value-view";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { valuesQuery } from "@/lib/client/engine/run/queries";
import type { RunSummary } from "@/sdk/src/protocol";
import { Erasure } from "./erasure";

export function ValuesSection({ run }: { run: RunSummary }) {
  const isCompleted = run.status === "completed";
  return (
    <Section title={isCompleted ? "Input and result" : "Input"} actions={<Erasure run={run} />}>
      <Loaded query={useQuery(valuesQuery(run.id, Number(isCompleted)))}>
        {({ input, result, status }) => (
          <div className="grid gap-4 md:auto-cols-fr md:grid-flow-col">
            {input === undefined ? (
              <p className="text-ink-faint">It was started with no input.</p>
            ) : (
              <ValueBlock label="Started with" value={input} />
            )}
            {status === "completed" && <ValueBlock label="Result" value={result} />}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
