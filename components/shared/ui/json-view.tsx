"use client";

import { type ReactNode, useState } from "react";
import { formatCount, plural } from "@/lib/domain/shared/format";

const childrenAtOnce = 50;
const charactersAtOnce = 2000;

interface JsonViewProps {
  value: unknown;
  /** How many levels start open. */
  openDepth?: number;
  /** Draws a value in its own way, or gives undefined to leave it to the tree. */
  special?(value: unknown): ReactNode | undefined;
}

/** A folding tree that draws only what is open, so that a value of many megabytes costs little. */
export function JsonView({ value, openDepth = 2, special }: JsonViewProps) {
  return (
    <div className="wrap-anywhere min-w-0 font-mono text-xs leading-5">
      <Node value={value} openDepth={openDepth} special={special} />
    </div>
  );
}

type NodeProps = JsonViewProps & { name?: string; openDepth: number };

function Node({ name, value, openDepth, special }: NodeProps) {
  const label = name !== undefined && <span className="text-ink-faint">{name}: </span>;
  const drawn = special?.(value);
  if (drawn === undefined && typeof value === "object" && value !== null && Object.keys(value).length > 0) {
    return <Branch label={label} value={value} openDepth={openDepth} special={special} />;
  }
  return (
    <div className="whitespace-pre-wrap">
      {label}
      {drawn ?? <Leaf text={JSON.stringify(value) ?? "undefined"} />}
    </div>
  );
}

function Branch({ label, value, openDepth, special }: NodeProps & { label: ReactNode; value: object }) {
  const [open, setOpen] = useState(openDepth > 0);
  const [shown, setShown] = useState(childrenAtOnce);
  const names = Object.keys(value);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="min-h-6 py-0.5 text-ink-faint marker:text-line-strong hover:text-ink">
        {label}
        {Array.isArray(value) ? `[${plural(names.length, "item")}]` : `{${plural(names.length, "field")}}`}
      </summary>
      {open && (
        <div className="ml-1 border-l pl-3">
          {names.slice(0, shown).map((name) => (
            <Node key={name} name={name} value={Reflect.get(value, name)} openDepth={openDepth - 1} special={special} />
          ))}
          <More left={names.length - shown} onClick={() => setShown(shown * 3)} />
        </div>
      )}
    </details>
  );
}

function Leaf({ text }: { text: string }) {
  const [shown, setShown] = useState(charactersAtOnce);
  return (
    <>
      {text.slice(0, shown)} <More left={text.length - shown} onClick={() => setShown(shown * 10)} />
    </>
  );
}

function More({ left, onClick }: { left: number; onClick(): void }) {
  if (left <= 0) return null;
  return (
    <button type="button" className="min-h-6 font-sans text-ink-soft underline" onClick={onClick}>
      Show more ({formatCount(left)} left)
    </button>
  );
}
