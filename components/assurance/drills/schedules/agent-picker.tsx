import { Button } from "@/components/shared/ui/button";
import { Choice, FieldGroup } from "@/components/shared/ui/field";
import { MAX_SCHEDULED_AT_ONCE } from "@/lib/contract/assurance/codes";
import type { LeftOut } from "@/lib/contract/assurance/drill-schedules";
import { nameAgents } from "@/lib/domain/assurance/drills/calendar-words";
import { formatCount } from "@/lib/domain/shared/format";

interface Props {
  available: string[];
  /** Those of `available` that have no schedule which could renew their proof. */
  unscheduled: string[];
  leftOut: LeftOut[];
  chosen: string[];
  onChange(chosen: string[]): void;
  problem: string | undefined;
}

export function AgentPicker({ available, unscheduled, leftOut, chosen, onChange, problem }: Props) {
  const reasons = [...new Set(leftOut.map(({ message }) => message))];
  return (
    <FieldGroup
      legend="Agents"
      path="agents"
      error={problem}
      hint={
        available.length > MAX_SCHEDULED_AT_ONCE && `You can schedule up to ${MAX_SCHEDULED_AT_ONCE} agents at once.`
      }
      className="flex flex-col gap-2"
    >
      {available.length > 0 && (
        <>
          <div className="flex flex-wrap items-center gap-2">
            <Button size="sm" onClick={() => onChange(unscheduled.slice(0, MAX_SCHEDULED_AT_ONCE))}>
              All with no schedule ({formatCount(unscheduled.length)})
            </Button>
            <Button size="sm" onClick={() => onChange(available.slice(0, MAX_SCHEDULED_AT_ONCE))}>
              All ({formatCount(available.length)})
            </Button>
            <Button size="sm" onClick={() => onChange([])}>
              None
            </Button>
          </div>
          <div className="grid max-h-33 gap-x-4 sm:grid-cols-3 overflow-y-auto rounded-lg border px-2.5 py-1.5">
            {available.map((agent) => (
              <Choice
                key={agent}
                checked={chosen.includes(agent)}
                onChange={({ target }) =>
                  onChange(target.checked ? [...chosen, agent] : chosen.filter((each) => each !== agent))
                }
              >
                {agent}
              </Choice>
            ))}
          </div>
        </>
      )}
      {reasons.length > 0 && (
        <ul aria-label="Agents that are left out" className="wrap-anywhere flex flex-col gap-1 text-ink-faint text-xs">
          {reasons.map((reason) => (
            <li key={reason}>
              <span className="font-medium text-ink-soft">
                Left out: {nameAgents(leftOut.filter(({ message }) => message === reason).map(({ agent }) => agent))}.
              </span>{" "}
              {reason}
            </li>
          ))}
        </ul>
      )}
    </FieldGroup>
  );
}
