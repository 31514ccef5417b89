import { PauseButton } from "./pause-button";

/** Holds one effect in one press. Offer it only for effects: a tool that is a call does not pass the gate. */
export function HoldToolButton({ effect, agent }: { effect: string; agent?: string | undefined }) {
  return (
    <PauseButton
      scope={agent ? { effect, agent } : { effect }}
      size="sm"
      aria-label={`Hold ${effect}`}
      title={`Pauses each run${agent ? ` of ${agent}` : ""} when it reaches this effect. Other work goes on.`}
    >
      Hold
    </PauseButton>
  );
}
