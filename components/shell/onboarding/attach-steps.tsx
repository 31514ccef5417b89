"use client";

import { useState } from "react";
import { Button } from "@/components/shared/ui/button";
import { CodeBlock } from "@/components/shared/ui/copy";
import { Field, Input } from "@/components/shared/ui/field";
import { Form, FormError } from "@/components/shared/ui/form";
import { useCommand } from "@/components/shared/use-command";
import { createTokenAction } from "@/lib/actions/access";
import { showSecret } from "@/lib/client/shared/secrets";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { useDenial, useInProject } from "@/lib/client/shared/viewer";
import { namePattern } from "@/sdk/src/protocol";
import { FirstCall } from "./first-call";
import { Step } from "./step";
import type { AttachedWay } from "./ways";

interface AttachStepsProps {
  way: AttachedWay;
  publicUrl: string;
  isChosen: boolean;
}

export function AttachSteps({ way, publicUrl, isChosen }: AttachStepsProps) {
  const [params, setParams] = useUrlParams();
  const [made, setMade] = useState<{ agent: string; snippet: string; at: string }>();
  const create = useCommand(createTokenAction, {
    inlineError: true,
    onDone({ token, agents, createdAt }) {
      const agent = agents?.[0] ?? "";
      const snippet = way.snippet({ url: publicUrl, token, agent });
      setMade({ agent, snippet, at: createdAt });
      setParams({ name: agent });
      showSecret({
        title: "Paste this into a terminal",
        advice: `It holds the new token for ${agent}.`,
        label: "Shell",
        text: snippet,
      });
    },
  });
  const inProject = useInProject();
  const mayNotCreate = useDenial("administer");
  const [nameProblem, setNameProblem] = useState<string>();
  if (!isChosen) return null;
  const named = params.get("name") ?? "";
  const agent = made?.agent ?? (namePattern.test(named) ? named : way.usualAgent);

  function submit(name: string) {
    // The server would take `*` too, and make a token for every agent.
    if (namePattern.test(name)) return create.send({ name: way.label, role: "worker", agents: [name] });
    setNameProblem("Use up to 100 letters, digits, dots, dashes or underscores, and start with a letter or digit.");
  }

  return (
    <ol className="divide-y">
      <Step number={1} title={`Name the agent, and create its token${inProject}`} done={made !== undefined}>
        {made ? (
          <p className="wrap-anywhere">
            The token for {agent} is in the snippet below, and is not shown again once you leave this page.
          </p>
        ) : (
          <Form
            draft={null}
            className="flex max-w-md flex-col gap-2"
            onSubmit={(field) => submit(field("agent").trim())}
          >
            <Field
              label="Agent's name"
              hideLabel
              hint="The fleet shows this name, and you can pause by it."
              error={nameProblem}
              action={
                <Button type="submit" variant="primary" pending={create.pending} disabledReason={mayNotCreate}>
                  Create a token
                </Button>
              }
            >
              <Input
                name="agent"
                required
                defaultValue={agent}
                autoCapitalize="none"
                spellCheck={false}
                onChange={() => setNameProblem(undefined)}
              />
            </Field>
            <FormError error={create.error} />
          </Form>
        )}
      </Step>
      <FirstCall way={way} agent={agent} since={made?.at}>
        <p>{way.snippetDoes}</p>
        {made && <CodeBlock label="Shell" code={made.snippet} />}
      </FirstCall>
    </ol>
  );
}
