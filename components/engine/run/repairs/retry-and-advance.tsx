import { RotateCw, StepForward } from "lucide-react";
import { Button, type ButtonProps } from "@/components/shared/ui/button";
import { useCommand } from "@/components/shared/use-command";
import { useDenial } from "@/lib/client/shared/viewer";
import { advanceRun, retryRun } from "./commands";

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
