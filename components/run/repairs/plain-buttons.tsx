import { RotateCw, StepForward } from "lucide-react";
import { useCommand } from "@/components/commands/use-command";
import { advanceRun, retryRun } from "@/components/run/commands";
import { Button, type ButtonProps } from "@/components/ui/button";
import { useDenial } from "@/lib/client/viewer";

export function RetryButton({ runId, children = "Retry", ...button }: ButtonProps & { runId: string }) {
  const { send, pending } = useCommand(retryRun);
  return (
    <Button
      icon={<RotateCw />}
      pending={pending}
      disabledReason={useDenial("operate")}
      onClick={() => send({ runId })}
      {...button}
    >
      {children}
    </Button>
  );
}

export function AdvanceButton({ runId }: { runId: string }) {
  const { send, pending } = useCommand(advanceRun);
  return (
    <Button
      icon={<StepForward />}
      pending={pending}
      disabledReason={useDenial("operate")}
      onClick={() => send({ runId })}
    >
      Advance to next effect
    </Button>
  );
}
