import { labelNamePattern, labelNameRule, MAX_LABEL_VALUE } from "@/lib/contract/shared/codes";
import type { Labels } from "@/sdk/src/protocol";
import { spellingOf } from "./spelling";

export interface Label {
  name: string;
  value: string;
}

export function pairOf({ name, value }: Label): string {
  return `${name}=${value}`;
}

/** Each label as `name=value`. */
export function pairsOf(labels: Labels): string[] {
  return Object.entries(labels).map(([name, value]) => pairOf({ name, value }));
}

/**
 * Reads `name=value`, or gives a sentence that says what is wrong with it. The value keeps any spaces around it,
 * because a program may have stored it so.
 */
export function splitPair(pair: string): Label | string {
  const [, rawName, value] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
  const name = rawName?.trim();
  if (!name || value === undefined) return `"${pair.trim()}" is not a label. Write it as name=value.`;
  if (!labelNamePattern.test(name)) return `"${name}" cannot be a label's name, which must be ${labelNameRule}.`;
  if (value.trim().length > MAX_LABEL_VALUE) return `The value of "${name}" is over ${MAX_LABEL_VALUE} characters.`;
  return { name, value };
}

/** Like `splitPair`, for what a person typed: `team = qa` means `team=qa`. */
export function readLabel(typed: string): Label | string {
  const label = splitPair(typed);
  return typeof label === "string" ? label : { ...label, value: label.value.trim() };
}

/** Reads the labels of one run, or of one hold, or gives a sentence that says what is wrong with them. */
export function readLabels(typed: string[]): Labels | string {
  const labels = new Map<string, string>();
  for (const label of typed.map(readLabel)) {
    if (typeof label === "string") return label;
    if (labels.has(label.name)) return `A run has only one value for "${label.name}".`;
    labels.set(label.name, label.value);
  }
  return Object.fromEntries(labels);
}

/** A hold has one value for each name. These are the holds that cover the runs with any of the values of every name. */
export function combinationsOf(labels: Label[], most: number): Labels[] | null {
  let combinations: Labels[] = [{}];
  for (const name of new Set(labels.map((label) => label.name))) {
    const values = new Set(labels.filter((label) => label.name === name).map(({ value }) => value));
    combinations = combinations.flatMap((earlier) => [...values].map((value) => ({ ...earlier, [name]: value })));
    if (combinations.length > most) return null;
  }
  return combinations;
}

type ListRuns = (filters: { label?: string; q?: string; limit: number }) => Promise<{ items: { labels: Labels }[] }>;

const RUNS_SEARCHED = 100;

/**
 * The label as runs spell it. A hold matches labels exactly, so one on `Team=QA` would leave the runs of `team=qa` at
 * work. A label that no run has is given back as it was typed, without its spaces.
 */
export async function spellLabel(label: Label, listRuns: ListRuns): Promise<Label> {
  const typed = { ...label, value: label.value.trim() };
  const [run] = (await listRuns({ label: pairOf(label), limit: 1 })).items;
  if (run) return { ...label, value: run.labels[label.name] ?? typed.value };
  const similar = await listRuns({ q: pairOf(typed).slice(0, MAX_LABEL_VALUE), limit: RUNS_SEARCHED });
  const pair = spellingOf(
    pairOf(typed),
    similar.items.flatMap(({ labels }) => pairsOf(labels)),
  );
  const stored = pair === undefined ? typed : splitPair(pair);
  return typeof stored === "string" ? typed : stored;
}
