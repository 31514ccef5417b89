"use client";

import { useQuery } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Badge } from "@/components/shared/ui/badge";
import { Choice, Field, Select } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { TextLink } from "@/components/shared/ui/link";
import { Section } from "@/components/shared/ui/section";
import { Time } from "@/components/shared/ui/time";
import { type Tone, toneText } from "@/components/shared/ui/tone";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { checkFixAction } from "@/lib/actions/assurance";
import { drillTitle } from "@/lib/client/assurance/drill-words";
import { trustQuery } from "@/lib/client/assurance/queries";
import { drillKinds } from "@/lib/contract/assurance/codes";
import type { CheckedFinding, FixCheck, Review } from "@/lib/contract/assurance/reviews";
import { whyRefused } from "@/lib/domain/assurance/drills/renewal";
import { findingsOfPause } from "@/lib/domain/assurance/reviews/findings";
import { checkedFindingWords } from "@/lib/domain/assurance/reviews/fix-check";

const draftOf = (holdId: string) => `check fix ${holdId}`;

const tones: Record<FixCheck["status"], Tone> = {
  running: "warn",
  passed: "good",
  failed: "bad",
  inconclusive: "neutral",
  missed: "bad",
};

const findingTones: Record<CheckedFinding["result"], Tone> = { passed: "good", failed: "bad", not_exercised: "warn" };

const kinds: Record<FixCheck["kind"], string> = {
  synthetic: "Synthetic: starts a run of its own, and pauses and resumes that",
  live: "Live: briefly pauses a few real runs",
  restore: "Dry resume: loads stored checkpoints with the deployed code, and pauses nothing",
};

export function Checks({ review }: { review: Review }) {
  const disabledReason =
    review.agents.length === 0 ? "This hold had no runs, so there is no agent to drill." : undefined;
  return (
    <Section
      flush
      title="Checks of the fix"
      actions={
        <CommandDialog
          draft={draftOf(review.hold.id)}
          button={{ children: "Check the fix", icon: <FlaskConical />, size: "sm", disabledReason }}
          title="Check the fix"
          description="Deploy the fix first. This runs a drill, and the review then says which findings it exercised. To exercise most findings, the drill needs the same input as the run that had them."
        >
          {(close) => <CheckForm review={review} onDone={close} />}
        </CommandDialog>
      }
    >
      {review.checks.length === 0 ? (
        <p className="p-4 text-ink-soft">None. Once a fix is deployed, a drill can try it against the findings.</p>
      ) : (
        <ul className="divide-y">
          {review.checks.map(({ drillId, kind, agent, status, summary, findings, startedBy, startedAt }) => (
            <li key={drillId} className="flex items-start justify-between gap-3 px-4 py-2.5">
              <div className="wrap-anywhere min-w-0">
                <TextLink href={`/drills/${drillId}`}>{drillTitle(kind, agent)}</TextLink>
                {summary && <p className="text-ink-soft">{summary}</p>}
                <ul>
                  {findings.map(({ code, title, result, message }) => (
                    <li key={code} className="my-1.5">
                      <span className="font-medium">{title}:</span>{" "}
                      <span className={toneText[findingTones[result]]}>{checkedFindingWords[result]}.</span>{" "}
                      <span className="text-ink-soft">{message}</span>
                    </li>
                  ))}
                </ul>
                <p className="text-ink-faint text-xs">
                  {startedBy.name}, <Time at={startedAt} />
                </p>
              </div>
              <Badge tone={tones[status]} className="capitalize">
                {status}
              </Badge>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function CheckForm({ review: { hold, agents, findings }, onDone }: { review: Review; onDone(): void }) {
  const { send, pending, error } = useCommand(checkFixAction, { onDone, inlineError: true });
  const [worst] = findingsOfPause(findings);
  const trust = useQuery(trustQuery).data?.items;
  const [agent, setAgent] = useDraftState("agent", worst?.evidence[0]?.agent ?? agents[0]?.name, draftOf(hold.id));
  const subject = trust?.find((each) => each.agent === agent);
  const offered = drillKinds.filter((kind) => !subject || !whyRefused(kind, subject));
  const wasAttached = agents.some(({ name, runs, attachedRuns }) => name === agent && attachedRuns === runs);
  const forWorkers = worst?.code === "version_drift" ? "restore" : "synthetic";
  const suggested = wasAttached ? "live" : forWorkers;
  function submit(agent: string, kind: FixCheck["kind"]) {
    const lostLease = findings.some(({ code, agents }) => code === "lease_lost" && agents.includes(agent));
    return send({ holdId: hold.id, agent, kind, outlastLeases: lostLease && kind === "synthetic" });
  }
  return (
    <Form draft={draftOf(hold.id)} onSubmit={(field) => submit(field("agent"), field("kind") as FixCheck["kind"])}>
      <Field label="Agent">
        <Select name="agent" value={agent} onChange={(event) => setAgent(event.target.value)}>
          {agents.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      <fieldset key={suggested} className="flex flex-col gap-1">
        <legend className="mb-1 font-medium">Kind of drill</legend>
        {offered.map((kind) => (
          <Choice key={kind} type="radio" name="kind" value={kind} defaultChecked={kind === suggested}>
            {kinds[kind]}
          </Choice>
        ))}
      </fieldset>
      <CommandFooter error={error} pending={pending}>
        Run the drill
      </CommandFooter>
    </Form>
  );
}
