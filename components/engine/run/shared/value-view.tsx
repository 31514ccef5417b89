"use client";

import type { ReactNode } from "react";
import { PayloadView } from "@/components/engine/status/payload-view";
import { JsonView } from "@/components/shared/ui/json-view";
import { show, tagOf } from "@/lib/domain/engine/values/shown";
import type { Json } from "@/sdk/src/protocol";

function drawTagged(value: unknown): ReactNode | undefined {
  if (!tagOf(value as Json)) return undefined;
  const shown = show(value as Json);
  switch (shown.kind) {
    case "branch": {
      const plain = shown.type === "Set" ? shown.entries.map(([, item]) => item) : Object.fromEntries(shown.entries);
      // Drawn again as a plain object, a field with the tag's own name would be taken for a tag.
      if (tagOf(plain)) return undefined;
      return (
        <span className="inline-flex gap-1 align-top">
          <span className="text-ink-faint">{shown.type}</span>
          <JsonView value={plain} openDepth={1} special={drawTagged} />
        </span>
      );
    }
    case "cut":
      return <span className="text-ink-soft italic">{shown.text}</span>;
    case "literal":
      return shown.text.length > 200 ? undefined : shown.text;
    default:
      return (
        <span className="inline-block align-top">
          <PayloadView value={value} />
        </span>
      );
  }
}

/** A stored value as its author wrote it: a Date or a Map reads as one, not as its encoding. */
export function ValueView({ value, openDepth }: { value: unknown; openDepth?: number }) {
  return <JsonView value={value} openDepth={openDepth} special={drawTagged} />;
}

export function ValueBlock({ label, value, action }: { label: string; value: unknown; action?: ReactNode }) {
  return (
    <figure aria-label={label} className="min-w-0">
      <figcaption className="mb-1 flex justify-between gap-4 text-ink-faint text-xs">
        {label}
        {action}
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div tabIndex={0} className="max-h-96 overflow-y-auto rounded-md border bg-canvas px-3 py-2">
        <ValueView value={value} />
      </div>
    </figure>
  );
}

/** Links to the API's answer, in which long values are not shortened. Secrets are masked there too. */
export function FullValueLink({ href }: { href: string }) {
  return (
    <a href={href} target="_blank" rel="noreferrer" className="underline underline-offset-2 hover:text-ink">
      Open in full
    </a>
  );
}
