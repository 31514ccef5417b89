"use client";

import { Plus } from "lucide-react";
import { useState } from "react";
import { CommandFooter } from "@/components/shared/command-dialog";
import { Dialog } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { Field, Input, Select, Textarea } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { useCommand } from "@/components/shared/use-command";
import { startRunAction } from "@/lib/actions/engine";
import { useRouter } from "@/lib/client/shared/navigation";
import { useDenial } from "@/lib/client/shared/viewer";
import { readLabels } from "@/lib/domain/shared/labels";

const draftOf = (agent: string | undefined) => `start run ${agent ?? "*"}`;

interface StartProps {
  agents: string[];
  preferred?: string | undefined;
}

export function StartRunButton(props: StartProps) {
  const reason = useDenial("operate") ?? (props.agents.length === 0 ? "Connect a worker first." : undefined);
  const trigger = (
    <DraftButton draft={draftOf(props.preferred)} icon={<Plus />} disabledReason={reason}>
      Start a run
    </DraftButton>
  );
  return (
    <Dialog title="Start a run" trigger={trigger}>
      <StartForm {...props} />
    </Dialog>
  );
}

function parseInput(text: string): { input?: unknown } | null {
  try {
    return text.trim() === "" ? {} : { input: JSON.parse(text) };
  } catch {
    return null;
  }
}

function StartForm({ agents, preferred }: StartProps) {
  const router = useRouter();
  const [isStarted, setIsStarted] = useState(false);
  const [invalid, setInvalid] = useState<{ input?: boolean; labels?: string }>({});
  const { send, pending, error } = useCommand(startRunAction, {
    inlineError: true,
    onDone(run) {
      setIsStarted(true);
      router.push(`/runs/${run.id}`);
    },
  });

  function submit(field: (name: string) => string) {
    const input = parseInput(field("input"));
    const pairs = field("labels").split(",");
    const labels = readLabels(pairs.filter((pair) => pair.trim() !== ""));
    const hasLabels = typeof labels !== "string";
    setInvalid({ input: !input, ...(!hasLabels && { labels }) });
    return input && hasLabels ? send({ agent: field("agent"), ...input, labels }) : undefined;
  }

  return (
    <Form draft={draftOf(preferred)} onSubmit={submit}>
      <Field label="Agent">
        <Select name="agent" defaultValue={preferred}>
          {agents.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      <Field
        label="Input"
        hint="JSON, passed to the agent's init. Leave it empty for none."
        error={invalid.input ? "This is not valid JSON. Names and text need double quotes." : null}
      >
        <Textarea name="input" rows={5} spellCheck={false} className="font-mono" />
      </Field>
      <Field
        label="Labels"
        hint="Optional, with commas between. You can pause every run that has a label."
        error={invalid.labels}
      >
        <Input name="labels" placeholder="team=billing, region=eu" autoComplete="off" />
      </Field>
      <CommandFooter error={error} pending={pending || isStarted}>
        Start
      </CommandFooter>
    </Form>
  );
}
