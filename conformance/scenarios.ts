import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { workerSettings } from "./stage";
import { verbs } from "./steps";

/** What a worker may do without. */
export const optionalParts = ["chunks", "parallel", "migration", "dry-resumes"] as const;
export type OptionalPart = (typeof optionalParts)[number];

const step = z.record(z.string(), z.unknown()).transform((given, context) => {
  const [[name, argument] = [""], ...others] = Object.entries(given);
  const verb = verbs[name];
  if (verb && others.length === 0 && verb.argument.safeParse(argument).success) return { name, verb, argument };
  context.addIssue("must be one verb, with an argument that fits it");
  return z.NEVER;
});

const scenario = z.strictObject({
  name: z.string(),
  about: z.string(),
  needs: z.array(z.enum(optionalParts)).default([]),
  server: z.enum(["patient", "impatient", "own"]).default("patient"),
  worker: workerSettings.default({}),
  steps: z.array(step),
});

export type Scenario = z.infer<typeof scenario>;

const folder = join(import.meta.dirname, "scenarios");

export const scenarios: Scenario[] = readdirSync(folder).flatMap((file) => {
  const parsed = z.array(scenario).safeParse(JSON.parse(readFileSync(join(folder, file), "utf8")));
  if (!parsed.success) throw new Error(`${file} is not a list of scenarios:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
});
