import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { OptionalReasonField } from "@/components/engine/controls/reason-field";
import { nameOfCheckpoint } from "@/components/engine/run/shared/marks";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import type { ButtonProps } from "@/components/shared/ui/button";
import { Choice, Field, Select } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Loaded } from "@/components/shared/ui/states";
import { useTimeFormat } from "@/components/shared/ui/time";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { placeHoldAction, rewindRunAction } from "@/lib/actions/engine";
import { checkpointsQuery, recoveryQuery, rewindPreviewQuery } from "@/lib/client/engine/run/queries";
import { useSituation } from "@/lib/client/engine/run/use-situation";
import { failedOnRejection, type rewindTargetOf, waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { plural } from "@/lib/domain/shared/format";
import type { Effect, RunSummary } from "@/sdk/src/protocol";
import { effectName } from "./effect-row";

const draftOf = (runId: string) => `rewind ${runId}`;

type Target = number | ReturnType<typeof rewindTargetOf>;

interface RewindButtonProps extends ButtonProps {
  run: RunSummary;
  /** The checkpoint that the form starts with. `current` only discards the journal of the step under way. */
  checkpoint: Target;
}

export function RewindButton({ run, checkpoint, ...button }: RewindButtonProps) {
  const way = waysOfRun(useSituation(run) ?? run).rewind;
  return (
    <CommandDialog
      draft={draftOf(run.id)}
      button={{ icon: <Undo2 />, disabledReason: way.is === "refused" ? way.why : undefined, ...button }}
      title={checkpoint === "current" ? "Begin the step again?" : "Go back to a checkpoint?"}
      description="The run goes on from that state, and does again what it did after it. Nothing in other systems is undone."
    >
      {(close) => <RewindStart run={run} offered={checkpoint} onDone={close} />}
    </CommandDialog>
  );
}

function RewindStart({ run, offered, onDone }: { run: RunSummary; offered: Target; onDone(): void }) {
  return (
    <Loaded query={useQuery(recoveryQuery(run.id))}>
      {({ checkpoint: current, trimmed }) => {
        const oldest = trimmed?.firstCheckpoint ?? 0;
        const numbers = { current, previous: current - 1, input: 0 };
        const first = Math.max(typeof offered === "number" ? offered : numbers[offered], oldest);
        return <RewindForm run={run} current={current} first={first} oldest={oldest} onDone={onDone} />;
      }}
    </Loaded>
  );
}

function RewindForm({
  run,
  current,
  first,
  oldest,
  onDone,
}: {
  run: RunSummary;
  current: number;
  first: number;
  /** The furthest that the run can go back: 0, its input, unless it has been trimmed. */
  oldest: number;
  onDone(): void;
}) {
  const runId = run.id;
  const draft = draftOf(runId);
  const [checkpoint, setCheckpoint] = useDraftState(`checkpoint instead of ${first}`, first, draft);
  const format = useTimeFormat();
  const recent = useQuery(checkpointsQuery(runId)).data?.items ?? [];
  const preview = useQuery(rewindPreviewQuery(runId, checkpoint));
  const { send, pending, error } = useCommand(rewindRunAction, { inlineError: true, onDone });
  const pausing = useCommand(placeHoldAction, { inlineError: true, newKeyEachPress: true });
  async function submit(field: (name: string) => string): Promise<boolean> {
    // The hold comes first, so that the run is never free to repeat an effect before the operator has seen it.
    if (field("keepPaused") === "on" && !(await pausing.send({ scope: { runIds: [runId] } }))) return false;
    return send({ runId, checkpoint, acceptRepeats: field("accept") === "on", reason: field("reason") });
  }
  const numbers = [...new Set([...recent.map(({ number }) => number), first, checkpoint, oldest])].sort(
    (a, b) => b - a,
  );
  function describe(number: number): string {
    if (number === 0) return "Its input: start again";
    const known = recent.find((each) => each.number === number);
    const name = known
      ? `${nameOfCheckpoint(known)}, ${format(known.createdAt, "time")}`
      : `Checkpoint number ${number}`;
    if (number === oldest && number !== current) return `${name} (the oldest kept)`;
    return number === current ? `${name} (current)` : name;
  }
  return (
    <Form draft={draft} onSubmit={submit}>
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
      {(run.holdIds.length === 0 || run.heldByDrill) && (
        <Choice name="keepPaused" defaultChecked={failedOnRejection(run)} noDraft>
          Pause it first{" "}
          <span className="text-ink-soft">· so that you can send it a message, and see its next effect</span>
        </Choice>
      )}
      <OptionalReasonField />
      <CommandFooter
        error={pausing.error ?? error}
        pending={pausing.pending || pending}
        variant="destroy"
        disabledReason={preview.data ? undefined : "Wait until the effects that would repeat are shown."}
      >
        {checkpoint === current ? "Begin the step again" : "Go back"}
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
