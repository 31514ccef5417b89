"use client";

import { useQuery } from "@tanstack/react-query";
import { RunLink } from "@/components/engine/status/run-link";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Badge } from "@/components/shared/ui/badge";
import { Fact, Facts } from "@/components/shared/ui/facts";
import { Choice, Field, Textarea } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Pager } from "@/components/shared/ui/pager";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { toast } from "@/components/shared/ui/toast";
import { useCommand } from "@/components/shared/use-command";
import { resolveFailedResumeAction } from "@/lib/actions/assurance";
import { failedResumesQuery, failureFiltersOf } from "@/lib/client/assurance/queries";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { FailedResume } from "@/lib/contract/assurance/trust";
import { formatCount, formatDuration, plural, shortId } from "@/lib/domain/shared/format";

const draftOf = (failure: FailedResume) => `resolve ${failure.id}`;

const causeWords: Partial<Record<FailedResume["cause"], string>> = {
  journal_mismatch: "The replay did not match the journal",
  checkpoint_invalid: "The checkpoint did not load",
  lease_lost: "A lease was lost",
  resume_failed: "The run made no progress",
  step_failed: "The agent's code threw",
  version_unsupported: "No worker could load its version",
  effect_unknown: "An effect's outcome was unknown",
  write_refused: "The server refused a write",
  no_worker: "No worker came for it",
};

const sequelWords = { resumed: "Resumed later", killed: "Killed", failed: "Failed" };

export function FailedResumes({ agent }: { agent?: string }) {
  const [params, setParams] = useUrlParams();
  const filters = failureFiltersOf(params, agent);
  const query = useQuery({ ...failedResumesQuery(filters), ...keepingLastAnswer });
  const isFiltered = filters.resolved === "false";
  return (
    <Section
      flush
      title="Failed resumes"
      description="A failed resume can be marked as resolved, but is never removed."
      actions={
        <Choice
          checked={isFiltered}
          onChange={({ target }) => setParams({ resolved: target.checked ? "false" : null, cursor: null })}
        >
          Only unresolved
        </Choice>
      }
    >
      <Loaded query={query}>
        {({ items, nextCursor }) => (
          <>
            {items.length === 0 && <EmptyState title={isFiltered ? "None is unresolved" : "No resume has failed"} />}
            <ul className="divide-y">
              {items.map((failure) => (
                <FailureRow key={failure.id} failure={failure} />
              ))}
            </ul>
            <Pager nextCursor={nextCursor} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function describeLoss({ workLostMs, sequel, step, isDrill }: FailedResume): string {
  const unsaved = formatDuration(workLostMs);
  const isRunLost = !isDrill && (sequel === "killed" || sequel === "failed");
  return isRunLost ? `${unsaved}, and the run at step ${step}` : unsaved;
}

function FailureRow({ failure }: { failure: FailedResume }) {
  const { agent, runId, runStatus, resolvedAt, resolvedBy, sequel } = failure;
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-start gap-3">
        <div className="wrap-anywhere min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <span className="font-medium">{causeWords[failure.cause] ?? "The run was blocked"}</span>
            <Badge tone={resolvedAt ? "neutral" : "bad"}>{resolvedAt ? "Resolved" : "Unresolved"}</Badge>
            {failure.handover && <Badge>Deploy handover</Badge>}
            {failure.isDrill && <Badge>In a drill</Badge>}
          </p>
          <p className="text-ink-soft">{failure.message}</p>
        </div>
        {!resolvedAt && (
          <CommandDialog
            draft={draftOf(failure)}
            button={{ size: "sm", children: "Resolve" }}
            title="Resolve this failed resume"
            description={`This does not change the run. ${agent} stays broken until a live or synthetic drill has passed since the failure.`}
          >
            {(close) => <ResolveForm failure={failure} close={close} />}
          </CommandDialog>
        )}
      </div>
      <Facts className="max-sm:grid-cols-2! xl:grid-cols-[3fr_repeat(5,2fr)]!">
        <Fact label="Run">{runStatus ? <RunLink run={{ id: runId, agent }} /> : `${agent} ${shortId(runId)}`}</Fact>
        <Fact label="When">
          <Time at={failure.createdAt} />
        </Fact>
        <Fact label="State version">{failure.version ?? "None yet"}</Fact>
        <Fact label="Work lost">{describeLoss(failure)}</Fact>
        <Fact label="The run then">{sequel ? sequelWords[sequel] : "Has not gone on"}</Fact>
        <Fact label="Clean resumes since">{formatCount(failure.cleanResumesSince)}</Fact>
      </Facts>
      {resolvedAt && (
        <p className="wrap-anywhere whitespace-pre-line rounded-md bg-muted px-2.5 py-1.5">
          {failure.resolution}{" "}
          <span className="text-ink-soft text-xs">
            {resolvedBy?.name}, <Time at={resolvedAt} />
          </span>
        </p>
      )}
    </li>
  );
}

function ResolveForm({ failure, close }: { failure: FailedResume; close(): void }) {
  const { send, pending, error } = useCommand(resolveFailedResumeAction, {
    inlineError: true,
    onDone({ resolved }) {
      toast(`Resolved ${plural(resolved, "failed resume")}.`);
      close();
    },
  });
  return (
    <Form
      draft={draftOf(failure)}
      onSubmit={(field) => send({ failureId: failure.id, reason: field("reason"), alike: field("alike") !== "" })}
    >
      <Field label="What was done about it?">
        <Textarea name="reason" required maxLength={2000} />
      </Field>
      <Choice name="alike">Also resolve the others of {failure.agent} with the same cause and version</Choice>
      <CommandFooter error={error} pending={pending}>
        Resolve
      </CommandFooter>
    </Form>
  );
}
