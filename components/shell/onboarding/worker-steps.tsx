"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Play } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/shared/ui/button";
import { CodeBlock } from "@/components/shared/ui/copy";
import { ButtonLink, TextLink } from "@/components/shared/ui/link";
import { useCommand } from "@/components/shared/use-command";
import { createTokenAction } from "@/lib/actions/access";
import { startRunAction } from "@/lib/actions/engine";
import { fleetSummaryQuery } from "@/lib/client/engine/queries";
import { useProject } from "@/lib/client/shared/navigation";
import { showSecret } from "@/lib/client/shared/secrets";
import { useDenial, useInProject } from "@/lib/client/shared/viewer";
import { pathIn } from "@/lib/domain/shared/project-path";
import { Step } from "./step";
import type { WorkerWay } from "./ways";

interface WorkerStepsProps {
  way: WorkerWay;
  publicUrl: string;
  isChosen: boolean;
}

export function WorkerSteps({ way, publicUrl, isChosen }: WorkerStepsProps) {
  const project = useProject();
  const [token, setToken] = useState<string>();
  const create = useCommand(createTokenAction, {
    onDone(made) {
      setToken(made.token);
      showSecret({
        title: "Paste this into a terminal",
        advice: "It holds the worker's new token, and starts a small agent.",
        label: "Shell",
        text: way.snippet(publicUrl, made.token),
      });
    },
  });
  const start = useCommand(startRunAction, { onDone: () => location.assign(pathIn(project, "/")) });
  const inProject = useInProject();
  const mayNotCreate = useDenial("administer");
  const mayNotStart = useDenial("operate");
  const connected = useQuery(fleetSummaryQuery()).data?.agents.filter(({ workers }) => workers > 0) ?? [];
  const hasSample = connected.some(({ name }) => name === way.sampleAgent);
  if (!isChosen) return null;

  return (
    <ol className="divide-y">
      <Step number={1} title={`Create a token for the worker${inProject}`} done={token !== undefined}>
        {token ? (
          <p>It is in the snippet below, and is not shown again once you leave this page.</p>
        ) : (
          <Button
            variant="primary"
            className="self-start"
            pending={create.pending}
            disabledReason={mayNotCreate}
            onClick={() => create.send({ name: "Sample worker", role: "worker", agents: [way.sampleAgent] })}
          >
            Create a token
          </Button>
        )}
        <p>
          This token works only for the sample agent, {way.sampleAgent}. For your own agents, an admin creates a
          worker's token that lists them on{" "}
          {mayNotCreate ? "the Tokens page" : <TextLink href="/tokens">the Tokens page</TextLink>}.
        </p>
      </Step>
      <Step number={2} title="Paste this into a terminal" done={hasSample}>
        <p>{way.snippetDoes}</p>
        {token && <CodeBlock label="Shell" code={way.snippet(publicUrl, token)} />}
      </Step>
      <Step number={3} title="Start a run, then pause it" done={false}>
        <p role="status" className={clsx(connected.length > 0 && "wrap-anywhere font-medium text-good")}>
          {connected.length > 0
            ? `Connected: ${connected.map(({ name }) => name).join(", ")}.`
            : "Waiting for a worker to connect…"}
        </p>
        {connected.length > 0 && (
          <div className="flex flex-wrap gap-2">
            {hasSample && (
              <Button
                variant="primary"
                icon={<Play />}
                pending={start.pending}
                disabledReason={mayNotStart}
                onClick={() => start.send({ agent: way.sampleAgent })}
              >
                Start a run of {way.sampleAgent}
              </Button>
            )}
            <ButtonLink href="/">Go to the fleet</ButtonLink>
          </div>
        )}
      </Step>
    </ol>
  );
}
