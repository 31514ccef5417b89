import { InvalidArgumentError, Option } from "commander";
import type { Labels } from "@/sdk/src/protocol";

export function labelPair(pair: string): { name: string; value: string } {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError("Write it as name=value.");
  return { name, value };
}

function addLabel(pair: string, labels: Labels = {}): Labels {
  const { name, value } = labelPair(pair);
  if (Object.hasOwn(labels, name)) throw new InvalidArgumentError(`A run has only one value for "${name}".`);
  return { ...labels, [name]: value };
}

export function labelOption(description: string): Option {
  return new Option("--label <name=value>", `${description}; repeat it for several`).argParser(addLabel);
}

/**
 * Refuses an option that is given twice. Commander would keep the last, so `--agent a --agent b` would not pause `a`.
 */
export function onlyOnce(text: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("It takes one value. Run the command once for each.");
  if (text === "") throw new InvalidArgumentError("It is empty.");
  return text;
}

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function durationMs(text: string): number {
  const [, amount, unit = ""] = /^(\d{1,6}(?:\.\d+)?)(ms|s|m|h|d)$/.exec(text) ?? [];
  const ms = Math.round(Number(amount) * (unitMs[unit] ?? Number.NaN));
  if (!(ms > 0)) throw new InvalidArgumentError("Write a number and its unit, such as 90s, 15m, 2h or 1d.");
  return ms;
}

export function positiveNumber(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text) || Number(text) === 0) throw new InvalidArgumentError("Write a number above 0.");
  return Number(text);
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Write a whole number above 0.");
  return Number(text);
}
