"use client";

import { Eraser, Lock, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/shared/ui/badge";
import { JsonView, type Reading } from "@/components/shared/ui/json-view";
import { useDenial } from "@/lib/client/shared/viewer";
import { readable } from "@/lib/domain/engine/values/readable";
import { readError } from "@/lib/domain/engine/values/stored-error";
import type { Json } from "@/sdk/src/protocol";

const badgeStyle = "align-middle font-sans";

function Secret() {
  const isForbidden = useDenial("readPayloads") !== undefined;
  return (
    <Badge className={badgeStyle}>
      <Lock aria-hidden />
      {isForbidden ? "hidden from viewers" : "secret"}
    </Badge>
  );
}

function Missing({ why }: { why: "erased" | "unreadable" }) {
  return (
    <Badge tone={why === "erased" ? "neutral" : "bad"} className={badgeStyle}>
      {why === "erased" ? <Eraser aria-hidden /> : <TriangleAlert aria-hidden />}
      {why}
    </Badge>
  );
}

function read(value: unknown): Reading {
  const reading = readable(value as Json);
  switch (reading.kind) {
    case "branch":
      return reading;
    case "string":
      return { text: JSON.stringify(reading.text) };
    case "literal":
      return reading;
    case "cut":
      return { drawn: <span className="text-ink-soft italic">{reading.text}</span> };
    case "secret":
      return { drawn: <Secret /> };
    default:
      return { drawn: <Missing why={reading.kind} /> };
  }
}

/** A stored value as its author wrote it: a Date, a Map or a dataclass reads as one, not as its encoding. */
export function ValueView({ value, openDepth }: { value: unknown; openDepth?: number }) {
  return <JsonView value={value} openDepth={openDepth} read={read} />;
}

export function Stack({ text }: { text: string }) {
  return (
    <details>
      <summary className="min-h-6">Stack</summary>
      <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs">{text}</pre>
    </details>
  );
}

export function ErrorView({ value }: { value: unknown }) {
  const error = readError(value as Json);
  if (!error) return <ValueView value={value} />;
  const { summary, stack, properties, related } = error;
  return (
    <div className="flex min-w-0 flex-col gap-1 text-xs">
      <p className="wrap-anywhere whitespace-pre-wrap font-mono">{summary}</p>
      {Object.keys(properties).length > 0 && <ValueView value={properties} openDepth={1} />}
      {stack && <Stack text={stack} />}
      {related.map(({ relation, error }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a stored error never changes, and its members may be equal
        <div key={index} className="border-l pl-3">
          <p className="text-ink-faint">{relation}</p>
          <ErrorView value={error} />
        </div>
      ))}
    </div>
  );
}

interface ValueBlockProps {
  label: string;
  value: unknown;
  isError?: boolean;
  action?: ReactNode;
}

export function ValueBlock({ label, value, isError, action }: ValueBlockProps) {
  return (
    <figure aria-label={label} className="min-w-0">
      <figcaption className="mb-1 flex justify-between gap-4 text-ink-faint text-xs">
        {label}
        {action}
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div tabIndex={0} className="max-h-96 overflow-y-auto rounded-md border bg-canvas px-3 py-2">
        {isError ? <ErrorView value={value} /> : <ValueView value={value} />}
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
