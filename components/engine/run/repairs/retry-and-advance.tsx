import { RotateCw, StepForward } from "lucide-react";
import { Button, type ButtonProps } from "@/components/shared/ui/button";
import { useCommand } from "@/components/shared/use-command";
import { advanceRunAction, retryRunAction } from "@/lib/actions/engine";
import { useDenial } from "@/lib/client/shared/viewer";

export function RetryButton({ runId, children = "Retry", ...button }: ButtonProps & { runId: string }) {
  const { send, pending } = useCommand(retryRunAction);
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
  const { send, pending } = useCommand(advanceRunAction);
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
