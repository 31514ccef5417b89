import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Field, Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Loaded } from "@/components/shared/ui/states";
import { useCommand } from "@/components/shared/use-command";
import { resumeTripAction } from "@/lib/actions/engine";
import { useHoldDenials } from "@/lib/client/engine/hold-denials";
import { resumePreviewQuery } from "@/lib/client/engine/queries";
import { explainResumption, isShared, namesToExempt, type Resumption } from "@/lib/domain/engine/rules/trip-words";
import { formatLimit } from "@/lib/domain/engine/rules/words";
import type { Trip } from "@/sdk/src/protocol";
import { OptionalReasonField } from "./reason-field";
import { ResumePreviewView } from "./resume-preview";

interface ResumeTripProps {
  trip: Trip;
  resumption: Resumption;
  onDone?: (() => void) | undefined;
}

const draftOf = ({ trip, resumption }: ResumeTripProps) => `resume trip ${trip.id} ${resumption}`;

function wordsOf({ trip, resumption }: ResumeTripProps): { button: string; title: string } {
  // On a run's page, this must not be taken for resuming that run alone.
  const once = isShared(trip) ? "Resume all its runs once" : "Resume once";
  if (resumption === "once") return { button: once, title: once };
  if (resumption === "limit") return { button: "Raise this run's limit", title: "Resume with a higher limit" };
  const tools = namesToExempt(trip).length > 1 ? "the tools" : "the tool";
  return { button: `Exempt ${tools}`, title: `Exempt ${tools} and resume` };
}

export function ResumeTripButton(props: ResumeTripProps) {
  const { trip, resumption, onDone } = props;
  const { button, title } = wordsOf(props);
  return (
    <CommandDialog
      wide
      button={{ size: "sm", children: button, disabledReason: useHoldDenials()(trip.id) }}
      draft={draftOf(props)}
      title={`${title}?`}
      description={explainResumption(trip, resumption)}
    >
      {(close) => (
        <ResumeTripForm
          {...props}
          onDone={() => {
            close();
            onDone?.();
          }}
        />
      )}
    </CommandDialog>
  );
}

function ResumeTripForm(props: ResumeTripProps) {
  const { trip, resumption, onDone } = props;
  const { when, evidence } = trip;
  const { send, pending, error } = useCommand(resumeTripAction, { inlineError: true, onDone: () => onDone?.() });
  const submit = (field: (name: string) => string) =>
    send({
      tripId: trip.id,
      reason: field("reason"),
      ...(resumption === "limit" && { limit: Number(field("limit")) }),
      ...(resumption === "exempt" && { except: namesToExempt(trip) }),
    });
  return (
    <Form draft={draftOf(props)} onSubmit={submit}>
      {resumption === "limit" && (
        <Field
          label={"costUsd" in when ? "New limit, in US dollars" : "New limit"}
          hint={`It tripped at ${formatLimit(when, evidence.value)}, with a limit of ${formatLimit(when, evidence.limit)}.`}
        >
          <Input name="limit" type="number" inputMode="decimal" step="any" required className="max-w-52" />
        </Field>
      )}
      <Loaded query={useQuery(resumePreviewQuery([trip.id]))}>
        {(preview) => <ResumePreviewView preview={preview} />}
      </Loaded>
      <OptionalReasonField />
      <CommandFooter error={error} icon={<Play />} pending={pending}>
        {wordsOf(props).title}
      </CommandFooter>
    </Form>
  );
}
