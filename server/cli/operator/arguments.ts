import { InvalidArgumentError, Option } from "commander";
import { type Label, readLabel } from "@/lib/domain/shared/labels";
import { spellingOf } from "@/lib/domain/shared/spelling";

export function labelPair(pair: string): Label {
  const label = readLabel(pair);
  if (typeof label === "string") throw new InvalidArgumentError(label);
  return label;
}

/**
 * Refuses an option that is given twice. Commander would keep the last, so `--agent a --agent b` would not pause `a`.
 */
export function onlyOnce(text: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("It takes one value. Run the command once for each.");
  if (text === "") throw new InvalidArgumentError("It is empty.");
  return text;
}

/**
 * An option that takes one of `choices`, in any letter case, and with a space or a dash for an underscore.
 * `synonyms` gives the choice that another word stands for.
 */
export function choiceOption(
  flags: string,
  description: string,
  choices: readonly string[],
  synonyms: Record<string, string> = {},
): Option {
  return new Option(flags, description).choices(choices).argParser((typed) => {
    const choice = spellingOf(typed.trim().replace(/[ -]/g, "_"), [...choices, ...Object.keys(synonyms)]);
    if (!choice) throw new InvalidArgumentError(`Allowed choices are ${choices.join(", ")}.`);
    return synonyms[choice] ?? choice;
  });
}

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };

export function durationMs(text: string): number {
  const [, amount, unit = ""] = /^(\d{1,6}(?:\.\d+)?) *(ms|s|m|min|h|d)$/.exec(text.trim().toLowerCase()) ?? [];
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
