"use client";

import { type ReactNode, useState } from "react";
import { formatCount, plural } from "@/lib/domain/shared/format";

const childrenAtOnce = 50;
const charactersAtOnce = 2000;

interface Entries {
  /** Shown before the count of its entries. */
  name?: string;
  isList: boolean;
  entries: [key: string | number, value: unknown][];
}

export type Reading = Entries | { text: string } | { drawn: ReactNode };

interface JsonViewProps {
  value: unknown;
  /** How many levels start open. */
  openDepth?: number;
  /** Says how to draw the value, and in turn each of its entries. */
  read(value: unknown): Reading;
}

/** A folding tree that draws only what is open, so that a value of many megabytes costs little. */
export function JsonView({ value, openDepth = 2, read }: JsonViewProps) {
  return (
    <div className="wrap-anywhere min-w-0 font-mono text-xs leading-5">
      <Node value={value} openDepth={openDepth} read={read} />
    </div>
  );
}

type NodeProps = Required<JsonViewProps> & { name?: string | number };

function summaryOf({ name, isList, entries }: Entries): string {
  const count = entries.length > 0 ? plural(entries.length, isList ? "item" : "field") : "";
  return (name ? `${name} ` : "") + (isList ? `[${count}]` : `{${count}}`);
}

function Node({ name, value, openDepth, read }: NodeProps) {
  const label = name !== undefined && <span className="text-ink-faint">{name}: </span>;
  const reading = read(value);
  if ("entries" in reading && reading.entries.length > 0)
    return <Branch label={label} branch={reading} openDepth={openDepth} read={read} />;
  return (
    <div className="whitespace-pre-wrap">
      {label}
      {"drawn" in reading ? reading.drawn : <Leaf text={"text" in reading ? reading.text : summaryOf(reading)} />}
    </div>
  );
}

type BranchProps = Pick<NodeProps, "openDepth" | "read"> & { label: ReactNode; branch: Entries };

function Branch({ label, branch, openDepth, read }: BranchProps) {
  const [open, setOpen] = useState(openDepth > 0);
  const [shown, setShown] = useState(childrenAtOnce);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="min-h-6 py-0.5 text-ink-faint marker:text-line-strong hover:text-ink">
        {label}
        {summaryOf(branch)}
      </summary>
      {open && (
        <div className="ml-1 border-l pl-3">
          {branch.entries.slice(0, shown).map(([name, value]) => (
            <Node key={name} name={name} value={value} openDepth={openDepth - 1} read={read} />
          ))}
          <More left={branch.entries.length - shown} onClick={() => setShown(shown * 3)} />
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
