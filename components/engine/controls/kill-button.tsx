"use client";

import { useQuery } from "@tanstack/react-query";
import { Ban } from "lucide-react";
import { type ReactNode, useState } from "react";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { RunLink, runName } from "@/components/engine/status/run-link";
import { StatusBadge } from "@/components/engine/status/status-badge";
import { Button, type ButtonProps } from "@/components/shared/ui/button";
import { Dialog, DialogCancel } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { Field, Input } from "@/components/shared/ui/field";
import { Form, FormActions, FormError } from "@/components/shared/ui/form";
import { ButtonLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Card } from "@/components/shared/ui/section";
import { toast } from "@/components/shared/ui/toast";
import { useDiscard } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { killRunsAction } from "@/lib/actions/engine";
import { pathOfRuns } from "@/lib/client/engine/fleet-filters";
import { runsQuery } from "@/lib/client/engine/queries";
import { callApi } from "@/lib/client/shared/api";
import { useHydrated } from "@/lib/client/shared/live/provider";
import { useProject, useRouter } from "@/lib/client/shared/navigation";
import { useDenial } from "@/lib/client/shared/viewer";
import { attachedWords } from "@/lib/domain/engine/views/attached-words";
import { waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { isOffered } from "@/lib/domain/engine/ways/way";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import { pathIn } from "@/lib/domain/shared/project-path";
import type { RunSummary } from "@/sdk/src/protocol";

const areAllAttached = (runs: RunSummary[]) => runs.length > 0 && runs.every(({ session }) => session);

function warningFor(runs: RunSummary[]): string {
  const instead = areAllAttached(runs) ? "To stop its tools for a while" : "To stop it and keep its work";
  return `A killed run cannot be resumed. ${instead}, use Pause.`;
}

const unfinishedOf = (runs: RunSummary[]) => runs.filter((run) => isOffered(waysOfRun(run).kill));

const draftOf = (runIds: string[]) => `kill ${runIds.toSorted()}`;

function titleFor(runs: RunSummary[]): string {
  return `Kill ${runs.length === 1 && runs[0] ? runName(runs[0]) : plural(runs.length, "run")}?`;
}

/** Opens a dialog that asks for a reason. Before scripts have loaded, it opens `KillPage` instead. */
export function KillButton({ runs, children = "Kill", ...button }: ButtonProps & { runs: RunSummary[] }) {
  const hydrated = useHydrated();
  const project = useProject();
  // The runs are fixed when the dialog opens, so that one that joins the list later is not killed unseen.
  const [chosenIds, setChosenIds] = useState<string[] | null>(null);
  const unfinished = unfinishedOf(runs);
  const unfinishedIds = unfinished.map((run) => run.id);
  const chosen = unfinished.filter((run) => chosenIds?.includes(run.id));
  const reason = useDenial("operate") ?? (unfinished.length === 0 ? "There is no unfinished run to kill." : undefined);
  return (
    <form action={pathIn(project, "/runs/kill")} className="flex shrink-0">
      <input type="hidden" name="ids" value={unfinishedIds.join(",")} />
      <Dialog
        open={chosenIds !== null}
        onOpenChange={(open) => setChosenIds(open ? unfinishedIds : null)}
        title={titleFor(chosen)}
        description={warningFor(chosen)}
        trigger={
          <DraftButton
            draft={draftOf(unfinishedIds)}
            type={hydrated || reason ? "button" : "submit"}
            variant="danger"
            icon={<Ban />}
            disabledReason={reason}
            {...button}
          >
            {children}
          </DraftButton>
        }
      >
        <KillForm runs={chosen} subject={chosenIds ?? []} cancel={<DialogCancel />} onDone={() => setChosenIds(null)} />
      </Dialog>
    </form>
  );
}

/** The kill dialog as a page, which works without scripts. */
export function KillPage({ filters }: { filters: { ids: string; limit: number } }) {
  const router = useRouter();
  const runs = useQuery(runsQuery(filters)).data?.items ?? [];
  const ids = runs.map((run) => run.id);
  const unfinished = unfinishedOf(runs);
  const discard = useDiscard(draftOf(ids));
  return (
    <Page>
      <PageHeader title={titleFor(unfinished)} description={warningFor(unfinished)} />
      <Card className="flex max-w-md flex-col gap-4 p-5">
        <ul aria-label="Runs" className="flex flex-col gap-1">
          {runs.map((run) => (
            <li key={run.id} className="flex items-center justify-between gap-2">
              <RunLink run={run} className="mr-auto min-w-0 leading-6" />
              {run.session && <AttachedMark via={run.session.via} compact />}
              <StatusBadge run={run} />
            </li>
          ))}
        </ul>
        <KillForm
          runs={unfinished}
          subject={ids}
          cancel={
            <ButtonLink href={pathOfRuns(ids, "active")} onClick={discard}>
              Cancel
            </ButtonLink>
          }
          onDone={() => router.push(pathOfRuns(ids, "killed"))}
        />
      </Card>
    </Page>
  );
}

interface KillFormProps {
  runs: RunSummary[];
  /** The ids of the runs that were chosen. They name the draft, which must stay when one of the runs finishes. */
  subject: string[];
  cancel: ReactNode;
  onDone(): void;
}

function KillForm({ runs, subject, cancel, onDone }: KillFormProps) {
  const { send, pending, error } = useCommand(killRunsAction, {
    httpFallback: (input, key) => callApi("killRuns", input, key),
    inlineError: true,
    onDone({ killed }) {
      toast(`Killed ${plural(killed, "run")}.`);
      onDone();
    },
  });
  const denial = useDenial("operate") ?? (runs.length === 0 ? "All of these runs have already finished." : undefined);
  const runIds = runs.map((run) => run.id);
  const steps = runs.reduce((sum, run) => sum + run.step, 0);
  const unsavedMs = runs.reduce((sum, run) => sum + (run.workAtRiskMs ?? 0), 0);
  const effects = runs.flatMap((run) => run.inFlight.filter(({ kind }) => kind === "effect"));
  const attached = runs.filter(({ session }) => session).length;
  const hasWorkersRuns = !areAllAttached(runs);
  const names = [...new Set(effects.map(({ label, key }) => label ?? key))];
  return (
    <Form draft={draftOf(subject)} action="/kill" onSubmit={(field) => send({ runIds, reason: field("reason") })}>
      {runIds.map((id) => (
        <input key={id} type="hidden" name="runId" value={id} />
      ))}
      <ul aria-label="What is lost" className="min-h-28 list-disc space-y-1 rounded-lg bg-muted py-3 pr-3 pl-7">
        {hasWorkersRuns && (
          <li>
            The work ends for good after {plural(steps, "finished step")}
            {unsavedMs > 0 && `, with ${formatDuration(unsavedMs)} not saved`}.
          </li>
        )}
        {attached > 0 && (
          <li>
            {runs.length > 1 && `${plural(attached, "run is", "runs are")} attached. `}
            {attachedWords.kill} {attachedWords.keepStopped}
          </li>
        )}
        <li className="wrap-anywhere">
          {effects.length === 0
            ? "No effect is in flight right now."
            : `${plural(effects.length, "effect")} in flight will be left unknown: ${names.slice(0, 3).join(", ")}${names.length > 3 ? " and more" : ""}.`}
        </li>
        {hasWorkersRuns && <li>Any child runs are killed too.</li>}
      </ul>
      <Field
        label="Reason"
        hint={`Kept on the record, with your name.${attached > 0 ? " An attached agent sees it too." : ""}`}
      >
        <Input name="reason" required maxLength={2000} autoComplete="off" />
      </Field>
      <FormError error={error} />
      <FormActions>
        {cancel}
        <Button type="submit" variant="destroy" pending={pending} disabledReason={denial}>
          Kill {plural(runs.length, "run")}
        </Button>
      </FormActions>
    </Form>
  );
}
