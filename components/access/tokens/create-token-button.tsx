"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { CommandFooter } from "@/components/shared/command-dialog";
import { Dialog } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { Choice, Field, Input, Select } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { createTokenAction } from "@/lib/actions/access";
import { readTypedAgents } from "@/lib/client/access/typed-agents";
import { agentListQuery } from "@/lib/client/engine/queries";
import { useNow } from "@/lib/client/shared/live/provider";
import { useProject } from "@/lib/client/shared/navigation";
import { showSecret } from "@/lib/client/shared/secrets";
import { useDenial, useInProject, useViewer } from "@/lib/client/shared/viewer";
import { EVERY_AGENT, EVERY_PROJECT, type Role } from "@/lib/contract/shared/codes";
import { mayEverywhere } from "@/lib/domain/shared/actors";
import { plural } from "@/lib/domain/shared/format";
import { describeProject } from "@/lib/domain/shared/project-words";
import { DAY_MS } from "@/lib/domain/shared/time";

const DRAFT = "create token";

const rights: Record<Role, string> = {
  worker: "runs or attaches agents, and nothing else",
  client: "starts agents, and reads and messages only the runs that it started",
  viewer: "reads runs and holds, but no states or results",
  operator: "also starts, pauses, resumes and kills",
  admin: "everything, settings and tokens too",
};

/** The roles whose tokens list agents. Such a token belongs to one project. */
const agentHints: Partial<Record<Role, string>> = {
  worker: "The agents that it may run, spawn or attach",
  client: "The agents that it may start",
};

const lifetimesInDays = [1, 7, 30, 90, 365];

export function CreateTokenButton() {
  const [open, setOpen] = useState(false);
  const trigger = (
    <DraftButton draft={DRAFT} icon={<Plus />} disabledReason={useDenial("administer")}>
      Create a token
    </DraftButton>
  );
  return (
    <Dialog title="Create a token" trigger={trigger} open={open} onOpenChange={setOpen}>
      <CreateTokenForm close={() => setOpen(false)} />
    </Dialog>
  );
}

function CreateTokenForm({ close }: { close(): void }) {
  const [role, setRole] = useDraftState<Role>("role", "worker", DRAFT);
  const [typedAgents, setTypedAgents] = useDraftState("agents", EVERY_AGENT as string, DRAFT);
  const agentHint = agentHints[role];
  const viewer = useViewer();
  const here = useProject();
  const inProject = useInProject();
  const now = useNow();
  // Any other admin manages only the tokens of the page's project, and would not find one made for another.
  const choosesProject = viewer.projects.length > 1 && mayEverywhere(viewer, "administer");
  const projects = agentHint ? viewer.projects : [...viewer.projects, EVERY_PROJECT];
  const [chosenProject, setProject] = useDraftState("project", here, DRAFT);
  const project = choosesProject && projects.includes(chosenProject) ? chosenProject : here;
  const declared = useQuery(agentListQuery).data?.items.flatMap(({ name, version, attached }) =>
    version !== null || attached ? name : [],
  );
  const { agents, warning } = readTypedAgents(typedAgents, project === here ? declared : undefined);
  const { send, pending, error } = useCommand(createTokenAction, {
    inlineError: true,
    onDone({ name, token }) {
      showSecret({
        title: `Token for ${name}`,
        advice: "Give it to your worker, script or command line as PAUSEPOINT_TOKEN.",
        label: "Token",
        text: token,
      });
      close();
    },
  });
  const submit = (field: (name: string) => string) =>
    send({
      name: field("name"),
      role,
      ...(agentHint && { agents }),
      ...(choosesProject && { project }),
      ...(field("days") && { expiresAt: new Date(now + Number(field("days")) * DAY_MS).toISOString() }),
    });
  return (
    <Form draft={DRAFT} onSubmit={submit}>
      <Field label="Name" hint={`Shown beside every command that it gives${choosesProject ? "" : inProject}.`}>
        <Input name="name" required maxLength={100} autoComplete="off" />
      </Field>
      <fieldset>
        <legend className="mb-1 font-medium">Role</legend>
        {Object.entries(rights).map(([choice, right]) => (
          <Choice
            key={choice}
            type="radio"
            name="role"
            checked={choice === role}
            onChange={() => setRole(choice as Role)}
          >
            <span className="capitalize">{choice}</span> <span className="text-ink-soft">· {right}</span>
          </Choice>
        ))}
      </fieldset>
      {choosesProject && (
        <Field label="Project" path="project">
          <Select value={project} onChange={({ target }) => setProject(target.value)}>
            {projects.map((each) => (
              <option key={each} value={each}>
                {describeProject(each)}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {agentHint && (
        <Field
          label="Agents"
          hint={
            <>
              {agentHint}, separated by commas. {EVERY_AGENT} stands for all.
              <span aria-live="polite" className="block text-warn">
                {warning}
              </span>
            </>
          }
        >
          <Input
            name="agents"
            required
            value={typedAgents}
            onChange={({ target }) => setTypedAgents(target.value)}
            autoComplete="off"
            spellCheck={false}
          />
        </Field>
      )}
      <Field label="Expires" path="expiresAt">
        <Select name="days" defaultValue="">
          <option value="">Never</option>
          {lifetimesInDays.map((days) => (
            <option key={days} value={days}>
              In {plural(days, "day")}
            </option>
          ))}
        </Select>
      </Field>
      <CommandFooter error={error} pending={pending}>
        Create
      </CommandFooter>
    </Form>
  );
}
