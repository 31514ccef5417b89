"use client";

import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { OptionalReasonField } from "@/components/engine/controls/reason-field";
import { ResumePreviewView } from "@/components/engine/controls/resume-preview";
import { TripNotice } from "@/components/engine/controls/trip-notice";
import { runName } from "@/components/engine/status/run-link";
import { CommandFooter } from "@/components/shared/command-dialog";
import { Dialog } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { Choice, Field, Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Notice } from "@/components/shared/ui/notice";
import { Loaded } from "@/components/shared/ui/states";
import { useTimeFormat } from "@/components/shared/ui/time";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { releaseHoldAction } from "@/lib/actions/engine";
import { useHoldDenial } from "@/lib/client/engine/hold-denials";
import { resumePreviewQuery } from "@/lib/client/engine/queries";
import { useNow } from "@/lib/client/shared/live/provider";
import { useProject } from "@/lib/client/shared/navigation";
import { useNamedProject } from "@/lib/client/shared/viewer";
import type { ResumePreview } from "@/lib/contract/engine/dashboard";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { runsPerRamp, warnOfCutRamp, waysOfHold } from "@/lib/domain/engine/ways/hold-ways";
import { isOffered } from "@/lib/domain/engine/ways/way";
import { formatDuration, formatList, plural } from "@/lib/domain/shared/format";
import type { Hold } from "@/sdk/src/protocol";

const draftOf = (hold: Hold) => `release ${hold.id}`;

export function ReleaseButton({ hold }: { hold: Hold }) {
  const [open, setOpen] = useState(false);
  const verb = hold.counts.total === 0 ? "Release" : "Resume";
  return (
    <Dialog
      wide
      open={open}
      onOpenChange={setOpen}
      title={`${verb}: ${describeScope(hold.scope, useNamedProject())}`}
      trigger={
        <DraftButton draft={draftOf(hold)} icon={<Play />} disabledReason={useHoldDenial(hold)}>
          {verb}
          {"allProjects" in hold.scope && " every project"}
        </DraftButton>
      }
    >
      <ReleaseForm hold={hold} onDone={() => setOpen(false)} />
    </Dialog>
  );
}

type Pace = { kind: "all" | "ramp" } | { kind: "first"; run: NonNullable<ResumePreview["first"]> };

const verbs = { all: "Resume all", first: "Resume one", ramp: "Start the ramp" };
const verbsForAllProjects = { ...verbs, all: "Resume every project", ramp: "Start a ramp in every project" };

function ReleaseForm({ hold, onDone }: { hold: Hold; onDone(): void }) {
  const preview = useQuery(resumePreviewQuery([hold.id]));
  const draft = draftOf(hold);
  const ways = waysOfHold(hold);
  const denial = useHoldDenial(hold);
  const isOnAllProjects = "allProjects" in hold.scope;
  const project = useProject();
  const mostRuns = Math.max(...runsPerRamp(hold));
  const now = useNow();
  const format = useTimeFormat();
  const [chosenPace, setPace] = useDraftState<Pace>("pace", { kind: "all" }, draft);
  // The pace in a draft counts only while the form shows that choice.
  const pace: Pace = isOffered(ways.ramp) ? chosenPace : { kind: "all" };
  const [rate, setRate] = useDraftState("rate", String(hold.runsPerSecond ?? Math.ceil(mostRuns / 60)), draft);
  const { send, pending, error } = useCommand(releaseHoldAction, { inlineError: true, onDone });
  const cutRamp = pace.kind === "ramp" ? warnOfCutRamp(hold, Number(rate), now) : undefined;
  const first = pace.kind === "first" ? pace.run : preview.data?.first;
  const submit = (field: (name: string) => string) =>
    send({
      holdId: hold.id,
      reason: field("reason"),
      ...(pace.kind === "first" && { runIds: [pace.run.id] }),
      ...(pace.kind === "ramp" && { runsPerSecond: Number(rate) }),
      ...(cutRamp && field("clearEndTime") === "on" && { clearEndTime: true }),
    });
  const radio = (next: Pace) => ({
    type: "radio",
    name: "pace",
    checked: pace.kind === next.kind,
    onChange: () => setPace(next),
  });
  const rampMs = (mostRuns / Number(rate)) * 1000;

  return (
    <Loaded query={preview}>
      {(data) => (
        <Form draft={draft} onSubmit={submit}>
          {isOnAllProjects && pace.kind !== "first" && <EveryProjectNotice hold={hold} />}
          <TripNotice hold={hold} closeDialog={onDone} />
          <ResumePreviewView preview={data} project={isOnAllProjects ? project : undefined} />
          {isOffered(ways.ramp) && (
            <fieldset className="min-w-0">
              <legend className="mb-1 font-medium">How</legend>
              <Choice {...radio({ kind: "all" })}>All at once</Choice>
              {first && isOffered(ways.releaseSome) && (
                <Choice {...radio({ kind: "first", run: first })}>
                  One first <span className="text-ink-soft">· {runName(first)} goes on, and the rest stay held</span>
                </Choice>
              )}
              <Choice {...radio({ kind: "ramp" })}>
                On a ramp <span className="text-ink-soft">· a few at a time, oldest first</span>
              </Choice>
              {pace.kind === "ramp" && (
                <Field
                  label={isOnAllProjects ? "Runs a second, in each project" : "Runs a second"}
                  path="runsPerSecond"
                  hint={Number(rate) > 0 && `About ${formatDuration(rampMs)} in all.`}
                  className="mt-1 ml-5.5 max-w-52"
                >
                  <Input
                    type="number"
                    min={0.001}
                    step="any"
                    required
                    value={rate}
                    onChange={(event) => setRate(event.target.value)}
                  />
                </Field>
              )}
            </fieldset>
          )}
          {cutRamp && hold.endsAt && (
            <Notice tone="warn" title={cutRamp}>
              <Choice name="clearEndTime" defaultChecked>
                Remove the end time, {format(hold.endsAt)}, so that the ramp can finish
              </Choice>
            </Notice>
          )}
          <OptionalReasonField />
          <CommandFooter error={error} icon={<Play />} pending={pending} disabledReason={denial}>
            {hold.counts.total === 0 ? "Release the hold" : (isOnAllProjects ? verbsForAllProjects : verbs)[pace.kind]}
          </CommandFooter>
        </Form>
      )}
    </Loaded>
  );
}

function EveryProjectNotice({ hold: { parts = [] } }: { hold: Hold }) {
  const held = parts.flatMap(({ project, counts }) =>
    counts.total > 0 ? `${plural(counts.total, "run")} in ${project}` : [],
  );
  return (
    <Notice tone="warn" title="This resumes every project">
      {held.length > 0 && `It releases ${formatList(held)}. `}The preview below is of {useProject()} alone.
    </Notice>
  );
}
