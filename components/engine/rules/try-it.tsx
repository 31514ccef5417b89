import { useMutation } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { useMemo, useState } from "react";
import { runName } from "@/components/engine/status/run-link";
import { Button } from "@/components/shared/ui/button";
import { Field, Select } from "@/components/shared/ui/field";
import { FormError } from "@/components/shared/ui/form";
import { TextLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import { Time } from "@/components/shared/ui/time";
import { callApi } from "@/lib/client/shared/api";
import { failureOf } from "@/lib/client/shared/command";
import { describeTrial } from "@/lib/domain/engine/rules/trip-words";
import { describeTrip } from "@/lib/domain/engine/rules/words";
import { formatCount, plural } from "@/lib/domain/shared/format";
import { isSameValue } from "@/lib/domain/shared/same-value";
import type { Rule, RuleCondition, RuleTrial } from "@/sdk/src/protocol";

type Watching = Pick<Rule, "scope" | "when">;

const HOUR_MS = 3_600_000;
const spans = { hour: HOUR_MS, day: 24 * HOUR_MS, week: 168 * HOUR_MS, month: 744 * HOUR_MS };

/** `watching` is undefined while the form cannot be read. */
export function TryIt({ watching }: { watching: Watching | undefined }) {
  const [withinMs, setWithinMs] = useState(spans.week);
  const { mutate, data, error, variables, isPending } = useMutation({
    mutationFn: (input: Watching & { withinMs: number }) => callApi("tryRule", input),
    networkMode: "always",
  });
  const input = watching && { ...watching, withinMs };
  // An answer about another draft must not be taken for this one's.
  const isCurrent = isSameValue(variables, input);
  const failure = useMemo(() => error && failureOf(error), [error]);
  return (
    <div className="flex flex-col gap-2 rounded-lg border bg-canvas p-3">
      <Field
        label="Try it on the recorded history"
        action={
          <Button
            icon={<FlaskConical />}
            pending={isPending}
            disabledReason={input ? undefined : "Correct what is marked in red first."}
            onClick={() => input && mutate(input)}
          >
            Try it
          </Button>
        }
      >
        <Select value={withinMs} onChange={({ target }) => setWithinMs(Number(target.value))}>
          {Object.entries(spans).map(([name, ms]) => (
            <option key={name} value={ms}>
              The last {name}
            </option>
          ))}
        </Select>
      </Field>
      <FormError error={isCurrent ? failure : null} />
      <div role="status" className="wrap-anywhere">
        {data && isCurrent ? (
          <TrialSummary trial={data} when={variables.when} />
        ) : (
          <p className="text-ink-faint text-xs">
            {data ? "The draft has changed. Try it again." : "This saves nothing, and pauses nothing."}
          </p>
        )}
      </div>
      {data && isCurrent && <TrialDetails trial={data} when={variables.when} />}
    </div>
  );
}

function TrialSummary({ trial, when }: { trial: RuleTrial; when: RuleCondition }) {
  if (trial.events === 0)
    return <p className="font-medium">Nothing was recorded in that time, so this shows nothing.</p>;
  return (
    <>
      <p className="font-medium">
        {describeTrial(trial, when)}
        {trial.tripCount === 0 ? "." : trial.tripCount === 1 ? ", at this moment:" : ", at these moments:"}
      </p>
      <p className="text-ink-faint text-xs">
        From {plural(trial.events, "event")} since <Time at={trial.since} />.
        {trial.tripCount > trial.trips.length && ` The latest ${formatCount(trial.trips.length)} are listed.`}
      </p>
    </>
  );
}

function TrialDetails({ trial: { trips, caveats }, when }: { trial: RuleTrial; when: RuleCondition }) {
  return (
    <>
      {caveats.map((caveat) => (
        <Notice key={caveat} tone="warn" title={caveat} />
      ))}
      {trips.length > 0 && (
        <ul aria-label="Where it would have tripped" className="wrap-anywhere max-h-56 divide-y overflow-y-auto">
          {trips.map(({ runId, agent, at, evidence }) => (
            <li key={`${runId} ${at}`} className="py-1.5">
              <TextLink href={`/runs/${runId}`} target="_blank">
                {runName({ id: runId, agent })}
              </TextLink>
              {" · "}
              <Time at={at} />
              <p className="text-ink-soft">{describeTrip({ when, evidence })}</p>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
