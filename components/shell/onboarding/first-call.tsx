"use client";

import { useQueries, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { CodeBlock } from "@/components/shared/ui/copy";
import { ButtonLink } from "@/components/shared/ui/link";
import { runsQuery } from "@/lib/client/engine/queries";
import { apiQuery } from "@/lib/client/shared/query";
import { Step } from "./step";
import type { AttachedWay } from "./ways";

interface Awaited {
  way: AttachedWay;
  agent: string;
  /** When the token was made. A run that has been silent since then proves nothing about the snippet. */
  since: string | undefined;
}

/** A client has a run for each of its MCP servers, and the first call may come through any of them. */
const MOST_RUNS = 20;

function useFirstCall({ way, agent, since = "" }: Awaited) {
  const listed = useQuery(runsQuery({ agent, kind: "attached", limit: MOST_RUNS })).data?.items ?? [];
  const runs = listed.filter(({ session }) => session?.via === way.id && session.lastSeenAt >= since);
  const effects = useQueries({
    queries: runs.map(({ id }) => apiQuery("listEffects", { runId: id, limit: 1 }, { everyMs: 1000 })),
  });
  const calls = runs.map(({ id }, index) => {
    const first = effects[index]?.data?.items[0];
    return { runId: id, tool: first && (first.label ?? first.key) };
  });
  return calls.find(({ tool }) => tool !== undefined) ?? calls[0];
}

/** The steps that the server can see happen. `children` are the instructions for the first of them. */
export function FirstCall({ children, ...awaited }: Awaited & { children: ReactNode }) {
  const { way, agent } = awaited;
  const call = useFirstCall(awaited);
  const hasCalled = call?.tool !== undefined;
  const waiting = call ? `${agent} has attached. Waiting for its first call…` : `Waiting for ${agent} to attach…`;
  return (
    <>
      <Step number={2} title="Paste this into a terminal" done={call !== undefined}>
        {children}
      </Step>
      <Step number={3} title="Make a call, then pause it" done={hasCalled}>
        <p>{way.next}</p>
        <p role="status" className={clsx("wrap-anywhere", hasCalled && "font-medium text-good")}>
          {hasCalled ? `${agent} made its first call: ${call.tool}.` : waiting}
        </p>
        {call && (
          <div className="flex flex-wrap gap-2">
            <ButtonLink href={`/runs/${call.runId}`} variant={hasCalled ? "primary" : undefined}>
              Open the run
            </ButtonLink>
          </div>
        )}
        {awaited.since && way.later.map(({ label, command }) => <CodeBlock key={label} label={label} code={command} />)}
      </Step>
    </>
  );
}
