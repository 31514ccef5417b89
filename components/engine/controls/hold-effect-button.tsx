"use client";

import { useQuery } from "@tanstack/react-query";
import { Pause } from "lucide-react";
import { useId, useState } from "react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Field, Input, Select } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { useCommand } from "@/components/shared/use-command";
import { placeHoldAction } from "@/lib/actions/engine";
import { agentListQuery, effectNamesQuery } from "@/lib/client/engine/queries";
import { callApi } from "@/lib/client/shared/api";
import { useRouter } from "@/lib/client/shared/navigation";
import { readLabels } from "@/lib/domain/shared/labels";
import { spellingOf } from "@/lib/domain/shared/spelling";

/** Opens the form for a hold on one effect. Given an `agent`, the form starts with that agent chosen. */
export function HoldEffectButton({ agent }: { agent?: string }) {
  const draft = `hold effect ${agent ?? "*"}`;
  return (
    <CommandDialog
      button={{ icon: <Pause />, children: "Hold an effect" }}
      draft={draft}
      title="Hold an effect"
      description="Each run pauses when it reaches this effect, before doing it. Other work goes on."
    >
      {() => <HoldEffectForm draft={draft} preferred={agent} />}
    </CommandDialog>
  );
}

function HoldEffectForm({ draft, preferred }: { draft: string; preferred: string | undefined }) {
  const router = useRouter();
  const listId = useId();
  const names = useQuery(effectNamesQuery).data?.items ?? [];
  const agents = useQuery(agentListQuery).data?.items.map(({ name }) => name) ?? [];
  const [labelsProblem, setLabelsProblem] = useState<string>();
  const [isPlaced, setIsPlaced] = useState(false);
  const { send, pending, error } = useCommand(placeHoldAction, {
    inlineError: true,
    httpFallback: (input, key) => callApi("placeHold", input, key),
    // A lost answer's hold may have been released since, and its key would then hold nothing.
    newKeyEachPress: true,
    onDone(hold) {
      setIsPlaced(true);
      router.push(`/holds/${hold.id}`);
    },
  });

  function submit(field: (name: string) => string) {
    const pairs = field("labels")
      .split(",")
      .filter((pair) => pair.trim() !== "");
    const labels = readLabels(pairs);
    setLabelsProblem(typeof labels === "string" ? labels : undefined);
    if (typeof labels === "string") return undefined;
    const [agent, typed] = [field("agent"), field("effect").trim()];
    const effect = spellingOf(typed, names) ?? typed;
    return send({ scope: { effect, ...(agent && { agent }), ...(pairs.length > 0 && { labels }) } });
  }

  return (
    <Form draft={draft} onSubmit={submit}>
      <Field
        label="Effect"
        path="scope.effect"
        hint="Its whole name. Tools that only read are calls, and cannot be held."
      >
        <Input name="effect" list={listId} required autoComplete="off" autoCapitalize="off" spellCheck={false} />
      </Field>
      <datalist id={listId}>
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Field label="Agent" path="scope.agent">
        <Select name="agent" defaultValue={preferred ?? ""}>
          <option value="">All agents</option>
          {[...new Set([preferred, ...agents])].map((name) => name && <option key={name}>{name}</option>)}
        </Select>
      </Field>
      <Field label="Labels" path="scope.labels" hint="Optional, with commas between." error={labelsProblem}>
        <Input name="labels" placeholder="team=billing, region=eu" autoComplete="off" autoCapitalize="off" />
      </Field>
      <CommandFooter error={error} pending={pending || isPlaced}>
        Hold
      </CommandFooter>
    </Form>
  );
}
