"use client";

import { useState } from "react";
import { Conflict } from "@/components/shared/ui/conflict";
import { Choice, Field, Input, Select, Textarea } from "@/components/shared/ui/field";
import { Notice } from "@/components/shared/ui/notice";
import { SecondsInput, toMs, toSeconds } from "@/components/shared/ui/seconds";
import { useDraftState } from "@/components/shared/ui/use-draft";
import {
  attachedDrillWords,
  kindWords,
  liveDrillOfAttached,
  realEffectsWords,
} from "@/lib/client/assurance/drill-words";
import { type DrillKind, drillKinds, MAX_DRY_RESUME_SAMPLE, MAX_LIVE_SAMPLE } from "@/lib/contract/assurance/codes";
import type { DrillSchedule } from "@/lib/contract/assurance/drill-schedules";
import type { DrillOptions } from "@/lib/contract/assurance/drills";
import type { AgentTrust } from "@/lib/contract/assurance/trust";
import { optionsFor } from "@/lib/domain/assurance/drills/create";
import { whyRefused } from "@/lib/domain/assurance/drills/renewal";
import { type Label, pairOf, readLabel } from "@/lib/domain/shared/labels";

type DrillChoice = { kind: DrillKind } & Partial<DrillOptions>;

export type DrillableAgent = Pick<AgentTrust, "agent" | "hasDrillInput" | "attached" | "attachedOnly">;
type Subject = Omit<DrillableAgent, "agent">;

/** Each line's label, or a sentence that says what is wrong with it. */
function labelsIn(text: string): (Label | string)[] {
  return text
    .split("\n")
    .filter((line) => line.trim() !== "")
    .map(readLabel);
}

/** What was entered in `DrillFields`. */
export function readDrillChoice(field: (name: string) => string): DrillChoice {
  const kind = field("kind") as DrillKind;
  const holdMs = toMs(field(`${kind} holdSeconds`));
  if (kind === "synthetic") return { kind, holdMs, outlastLeases: field("outlastLeases") !== "" };
  const sampleSize = Number(field(`${kind} sampleSize`));
  if (kind === "restore") return { kind, sampleSize };
  const excludeLabels = labelsIn(field("excludeLabels")).filter((label) => typeof label !== "string");
  return { kind, sampleSize, holdMs, excludeLabels };
}

interface DrillFieldsProps {
  /** The form offers a choice of agent only if there is more than one. */
  agents: DrillableAgent[];
  initial?: Pick<DrillSchedule, "kind" | "options">;
}

export function DrillFields({ agents, initial }: DrillFieldsProps) {
  // The list may be in order of verdict, and a change in that order must not change which agent is drilled.
  const [firstAtOpening] = useState(agents[0]?.agent);
  const [agent, setAgent] = useDraftState("agent", firstAtOpening);
  const [kind, setKind] = useDraftState("kind", initial?.kind ?? "synthetic");
  const subject = agents.find((each) => each.agent === agent) ?? {
    hasDrillInput: false,
    attached: false,
    attachedOnly: false,
  };
  return (
    <>
      {agents.length === 1 ? (
        <input type="hidden" name="agent" value={agent} />
      ) : (
        <Field label="Agent">
          <Select name="agent" value={agent} onChange={(event) => setAgent(event.target.value)}>
            {agents.map((each) => (
              <option key={each.agent}>{each.agent}</option>
            ))}
          </Select>
        </Field>
      )}
      <KindFields
        kind={whyRefused(kind, subject) ? "live" : kind}
        onKind={setKind}
        subject={subject}
        initial={initial}
      />
    </>
  );
}

interface KindFieldsProps extends Pick<DrillFieldsProps, "initial"> {
  kind: DrillKind;
  onKind(kind: DrillKind): void;
  subject: Subject;
}

/** The kind of drill, what to know about it, and its options. */
export function KindFields({ kind, onKind, subject, initial }: KindFieldsProps) {
  const options = kind === initial?.kind ? initial.options : optionsFor(kind);
  return (
    <>
      <fieldset className="flex flex-col gap-1.5">
        <legend className="mb-1 font-medium">Kind</legend>
        {drillKinds
          .filter((each) => !whyRefused(each, subject))
          .map((each) => (
            <Choice
              key={each}
              type="radio"
              name="kind"
              value={each}
              checked={each === kind}
              onChange={() => onKind(each)}
            >
              {kindWords[each].name}{" "}
              <span className="block text-ink-faint text-xs">
                {subject.attachedOnly ? liveDrillOfAttached : kindWords[each].does}
              </span>
            </Choice>
          ))}
        {initial && <Conflict field="kind" saved={initial.kind} describe={(each) => kindWords[each].name} />}
      </fieldset>
      {kind === "synthetic" &&
        (subject.hasDrillInput ? (
          <Notice tone="warn" title="Its effects are real">
            {realEffectsWords}
          </Notice>
        ) : (
          <Notice tone="warn" title="This agent declares no drill input">
            The drill will be inconclusive until its definition has <code>drill: {"{ input }"}</code>. A live drill
            needs none.
          </Notice>
        ))}
      {kind === "live" && subject.attached && (
        <Notice tone="warn" title="It stops the tools of attached runs">
          {attachedDrillWords} The drill shows something only if the agent uses a tool meanwhile.
        </Notice>
      )}
      {kind === "live" && !subject.attachedOnly && (
        <Notice tone="warn" title="It pauses real runs">
          Their calls in flight are aborted and made again. A run whose resume fails stays blocked until someone repairs
          it.
        </Notice>
      )}
      {/* Each kind has its own defaults and limits, so each has its own fields in the draft. */}
      <div key={kind} className="grid grid-cols-2 items-end gap-3">
        {kind !== "synthetic" && (
          <Field label="Sample size, in runs" path="sampleSize">
            <Input
              name={`${kind} sampleSize`}
              type="number"
              required
              min={1}
              max={kind === "live" ? MAX_LIVE_SAMPLE : MAX_DRY_RESUME_SAMPLE}
              defaultValue={options.sampleSize}
            />
          </Field>
        )}
        {kind !== "restore" && (
          <Field label="Hold for, in seconds" path="holdMs">
            <SecondsInput name={`${kind} holdSeconds`} min={0} max={600} defaultValue={toSeconds(options.holdMs)} />
          </Field>
        )}
        {kind === "synthetic" && (
          <Choice name="outlastLeases" defaultChecked={options.outlastLeases} className="col-span-full">
            Hold it for longer than its leases last
          </Choice>
        )}
        {kind === "live" && <ExcludedLabels saved={options.excludeLabels.map(pairOf).join("\n")} />}
      </div>
    </>
  );
}

/** A line that is no label stops the form, also in a restored draft: the drill would pause the runs that it names. */
function ExcludedLabels({ saved }: { saved: string }) {
  const [text] = useDraftState("excludeLabels", saved);
  const problem = labelsIn(text).find((label) => typeof label === "string");
  return (
    <Field label="Leave out runs with any of these labels" hint="One name=value a line." className="col-span-full">
      <Textarea
        ref={(control) => control?.setCustomValidity(problem ?? "")}
        name="excludeLabels"
        rows={2}
        placeholder="tier=critical"
        defaultValue={saved}
      />
    </Field>
  );
}
