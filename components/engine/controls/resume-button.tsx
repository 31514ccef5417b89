"use client";

import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { runName } from "@/components/engine/status/run-link";
import { ScopeName } from "@/components/engine/status/scope-name";
import { CommandFooter } from "@/components/shared/command-dialog";
import type { ButtonProps } from "@/components/shared/ui/button";
import { Dialog } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { Choice } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Loaded } from "@/components/shared/ui/states";
import { toast } from "@/components/shared/ui/toast";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { resumeRunsAction } from "@/lib/actions/engine";
import { useHoldDenials } from "@/lib/client/engine/hold-denials";
import { resumePreviewQuery } from "@/lib/client/engine/queries";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import { useDenial } from "@/lib/client/shared/viewer";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { type RunSituation, waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { isOffered } from "@/lib/domain/engine/ways/way";
import { plural } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";
import { OptionalReasonField } from "./reason-field";
import { ResumePreviewView } from "./resume-preview";
import { TripNotice } from "./trip-notice";

const draftOf = (runs: RunSummary[]) => `resume ${runs.map((run) => run.id).sort()}`;

export function ResumeButton({ runs, children = "Resume", ...button }: ButtonProps & { runs: RunSituation[] }) {
  // The runs and their holds are fixed when the dialog opens, so that a hold placed later is not released unseen.
  const [chosen, setChosen] = useState<RunSummary[] | null>(null);
  const held = runs.filter((run) => isOffered(waysOfRun(run).resume));
  const notHeld = runs.length === 1 && runs[0] ? waysOfRun(runs[0]).resume.why : "No hold covers these runs.";
  const denials = held.flatMap((run) => run.holdIds).map(useHoldDenials());
  const noneIsTheirs = denials.every(Boolean) ? denials[0] : undefined;
  const reason = useDenial("operate") ?? (held.length === 0 ? notHeld : noneIsTheirs);
  return (
    <Dialog
      wide
      open={chosen !== null}
      onOpenChange={(open) => setChosen(open ? held : null)}
      title={`Resume ${chosen?.length === 1 && chosen[0] ? runName(chosen[0]) : plural(chosen?.length ?? 0, "run")}?`}
      trigger={
        <DraftButton draft={draftOf(held)} icon={<Play />} disabledReason={reason} {...button}>
          {children}
        </DraftButton>
      }
    >
      {chosen && <ResumeForm runs={chosen} onDone={() => setChosen(null)} />}
    </Dialog>
  );
}

function ResumeForm({ runs, onDone }: { runs: RunSummary[]; onDone(): void }) {
  const runIds = runs.map((run) => run.id);
  const covering = [...new Set(runs.flatMap((run) => run.holdIds))];
  const draft = draftOf(runs);
  // A hold that is placed after the form has opened, or after its draft was made, is not ticked.
  const [coveringAtFirst] = useState(covering);
  const [ticked, setHoldIds] = useDraftState("holdIds", coveringAtFirst, draft);
  const denialOf = useHoldDenials();
  const holdIds = ticked.filter((id) => (coveringAtFirst.includes(id) || covering.includes(id)) && !denialOf(id));
  const offered = useQuery(resumePreviewQuery(covering, runIds)).data?.lifting ?? [];
  const preview = useQuery({ ...resumePreviewQuery(holdIds, runIds), ...keepingLastAnswer });
  const { send, pending, error } = useCommand(resumeRunsAction, {
    inlineError: true,
    onDone({ released }) {
      toast(`Released ${plural(released, "run")}.`);
      onDone();
    },
  });
  return (
    <Loaded query={preview}>
      {(data) => (
        <Form draft={draft} onSubmit={(field) => send({ runIds, holdIds, reason: field("reason") })}>
          {runs.length === 1 && offered.map((hold) => <TripNotice key={hold.id} hold={hold} closeDialog={onDone} />)}
          <ResumePreviewView preview={data} />
          <fieldset className="min-w-0">
            <legend className="mb-1 font-medium">Release {runs.length === 1 ? "it" : "them"} from these holds</legend>
            {offered.map((hold) => (
              <Choice
                key={hold.id}
                disabled={denialOf(hold.id) !== undefined}
                checked={holdIds.includes(hold.id)}
                onChange={({ target }) =>
                  setHoldIds(covering.filter((id) => (id === hold.id ? target.checked : holdIds.includes(id))))
                }
              >
                <ScopeName scope={hold.scope} />
                <span className="text-ink-soft">
                  {` · ${describePlacer(hold)} · ${hold.reason ?? "no reason given"}`}
                </span>
                <span className="block text-warn text-xs">{denialOf(hold.id)}</span>
              </Choice>
            ))}
          </fieldset>
          <OptionalReasonField />
          <CommandFooter
            error={error}
            icon={<Play />}
            pending={pending}
            disabledReason={holdIds.length === 0 ? "Choose at least one hold." : undefined}
          >
            Resume {plural(runs.length, "run")}
          </CommandFooter>
        </Form>
      )}
    </Loaded>
  );
}
