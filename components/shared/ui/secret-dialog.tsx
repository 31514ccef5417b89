"use client";

import { clsx } from "clsx";
import { AlertDialog as Primitive } from "radix-ui";
import { useEffect, useState, useSyncExternalStore } from "react";
import {
  dismissFirstSecret,
  firstWaitingSecret,
  subscribeToSecrets,
  type WaitingSecret,
} from "@/lib/client/shared/secrets";
import { Button } from "./button";
import { CodeBlock } from "./copy";
import { dialogStyles } from "./dialog";
import { Choice } from "./field";
import { Notice } from "./notice";

/** Shows what `showSecret` is given. It belongs in the shell, where no change of page or list can remove it. */
export function SecretDialog() {
  const secret = useSyncExternalStore(subscribeToSecrets, firstWaitingSecret, () => undefined);
  return secret && <ShownSecret key={secret.text} secret={secret} />;
}

function ShownSecret({ secret: { title, advice, label, text, opener } }: { secret: WaitingSecret }) {
  // Dismissing takes two presses in different places, so that no stray or repeated press can do it.
  const [isCopied, setCopied] = useState(false);
  const [body, setBody] = useState<HTMLElement | null>(null);
  useEffect(() => body?.querySelector("button")?.focus(), [body]);
  useEffect(() => {
    const warn = (event: BeforeUnloadEvent) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, []);
  return (
    <Primitive.Root open>
      <Primitive.Portal>
        <Primitive.Overlay className={dialogStyles.overlay}>
          <Primitive.Content
            className={clsx(dialogStyles.content, "max-w-xl")}
            onCloseAutoFocus={() => opener?.focus()}
          >
            <Primitive.Title className={dialogStyles.title}>{title}</Primitive.Title>
            <Primitive.Description className={dialogStyles.description}>{advice}</Primitive.Description>
            <div ref={setBody} className="mt-4 flex flex-col gap-4">
              <Notice tone="warn" title="Copy it now. It is not shown again." />
              <CodeBlock label={label} code={text} onCopied={() => setCopied(true)} />
              <div className="flex items-center justify-between gap-4">
                <Choice checked={isCopied} onChange={({ target }) => setCopied(target.checked)}>
                  I have copied it
                </Choice>
                <Button
                  variant="primary"
                  disabledReason={isCopied ? undefined : "Copy it first, or tick the box to say that you have."}
                  onClick={dismissFirstSecret}
                >
                  Done
                </Button>
              </div>
            </div>
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
