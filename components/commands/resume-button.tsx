"use client";

import { Play } from "lucide-react";
import { Button, type ButtonProps } from "@/components/ui/button";
import type { RunSummary } from "@/sdk/src/protocol";
import { resumeRuns } from "./commands";
import { useCommand } from "./use-command";

export function ResumeButton({ runs, children = "Resume", ...button }: ButtonProps & { runs: RunSummary[] }) {
  const { send, pending } = useCommand(resumeRuns);
  const input = { runIds: runs.map((run) => run.id), holdIds: [...new Set(runs.flatMap((run) => run.holdIds))] };
  return (
    <Button icon={<Play />} pending={pending} onClick={() => send(input)} {...button}>
      {children}
    </Button>
  );
}
