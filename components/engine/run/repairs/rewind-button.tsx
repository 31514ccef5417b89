import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import type { ButtonProps } from "@/components/shared/ui/button";
import { Choice, Field, Input, Select } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Loaded } from "@/components/shared/ui/states";
import { useTimeFormat } from "@/components/shared/ui/time";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { rewindRunAction } from "@/lib/actions/engine";
import { checkpointsQuery, recoveryQuery, rewindPreviewQuery } from "@/lib/client/engine/run/queries";
import { plural } from "@/lib/domain/shared/format";
import type { Effect, RunSummary } from "@/sdk/src/protocol";
import { effectName } from "./effect-row";

interface RewindButtonProps extends ButtonProps {
  run: RunSummary;
  /** The checkpoint that the form starts with. `current` only discards the journal of the step under way. */
  checkpoint?: number | "current" | "previous";
}

export function RewindButton({ run, checkpoint = "previous", ...button }: RewindButtonProps) {
  const isStopped = ["paused", "blocked", "failed"].includes(run.status) && !run.erasedAt;
  const disabledReason = isStopped ? undefined : run.finishedAt ? "This run has finished." : "Pause the run first.";
  return (
    <CommandDialog
      button={{ icon: <Undo2 />, disabledReason, ...button }}
      title={checkpoint === "current" ? "Discard the step's journal?" : "Go back to a checkpoint?"}
      description="The run goes on from that state, and does again what it did after it. Nothing in other systems is undone."
    >
      {(close) => <RewindStart run={run} offered={checkpoint} onDone={close} />}
    </CommandDialog>
  );
}

function RewindStart({
  run,
  offered,
  onDone,
}: {
  run: RunSummary;
  offered: number | "current" | "previous";
  onDone(): void;
}) {
  return (
    <Loaded query={useQuery(recoveryQuery(run.id))}>
      {({ checkpoint: current }) => {
        const first = offered === "current" ? current : offered === "previous" ? Math.max(current - 1, 0) : offered;
        return <RewindForm runId={run.id} current={current} first={first} onDone={onDone} />;
      }}
    </Loaded>
  );
}

function RewindForm({
  runId,
  current,
  first,
  onDone,
}: {
  runId: string;
  current: number;
  first: number;
  onDone(): void;
}) {
  const draft = `rewind ${runId}`;
  const [checkpoint, setCheckpoint] = useDraftState(`checkpoint instead of ${first}`, first, draft);
  const format = useTimeFormat();
  const recent = useQuery(checkpointsQuery(runId)).data?.items ?? [];
  const preview = useQuery(rewindPreviewQuery(runId, checkpoint));
  const { send, pending, error } = useCommand(rewindRunAction, { inlineError: true, onDone });
  const numbers = [...new Set([...recent.map(({ number }) => number), first, 0])].sort((a, b) => b - a);
  function describe(number: number): string {
    if (number === 0) return "Its input: start again";
    const known = recent.find((each) => each.number === number);
    const when = known ? `: before step ${known.step}, ${format(known.createdAt, "time")}` : "";
    return `Checkpoint ${number}${number === current ? " (current)" : ""}${when}`;
  }
  return (
    <Form
      draft={draft}
      onSubmit={(field) =>
        send({
          runId,
          checkpoint,
          acceptRepeats: field("accept") === "on",
          ...(field("reason") && { reason: field("reason") }),
        })
      }
    >
      <Field label="Go on from" hint="For an older one, pick it on the timeline.">
        <Select value={checkpoint} onChange={(event) => setCheckpoint(Number(event.target.value))}>
          {numbers.map((number) => (
            <option key={number} value={number}>
              {describe(number)}
            </option>
          ))}
        </Select>
      </Field>
      <Loaded query={preview}>{(repeats) => <Repeats key={`${checkpoint} ${repeats.total}`} {...repeats} />}</Loaded>
      <Field label="Reason (optional)">
        <Input name="reason" maxLength={2000} autoComplete="off" />
      </Field>
      <CommandFooter
        error={error}
        pending={pending}
        variant="destroy"
        disabledReason={preview.data ? undefined : "Wait until the effects that would repeat are shown."}
      >
        {checkpoint === current ? "Discard the journal" : "Go back"}
      </CommandFooter>
    </Form>
  );
}

function describeRepeat({ status, idempotent }: Effect): string {
  if (status === "rejected") return "rejected earlier: the agent would ask for it again";
  return idempotent ? "idempotent: sent again under the same key" : "not idempotent";
}

function Repeats({ effects, total }: { effects: Effect[]; total: number }) {
  if (effects.length === 0) return <p className="rounded-lg bg-muted p-3">No effect would repeat.</p>;
  return (
    <div className="flex flex-col gap-2 rounded-lg bg-warn-soft p-3">
      <p className="font-medium text-warn">{plural(total, "effect")} would repeat</p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <ul aria-label="Effects that would repeat" tabIndex={0} className="wrap-anywhere max-h-40 overflow-y-auto">
        {effects.map((effect) => (
          <li key={effect.id}>
            {effectName(effect)}{" "}
            <span className="text-ink-soft">
              in step {effect.step}, {describeRepeat(effect)}
            </span>
          </li>
        ))}
        {total > effects.length && <li>and {plural(total - effects.length, "more effect")}</li>}
      </ul>
      <Choice name="accept" noDraft required className="font-medium">
        I accept that they may happen again
      </Choice>
    </div>
  );
}
