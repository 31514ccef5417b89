/** Commander cannot parse these: it would exit on a mistake before the event is known, and the event decides the code. */
import { parseArgs } from "node:util";
import { programs } from "@/attach/hooks/programs";
import { type ProgramName, waitSeconds } from "@/attach/hooks/programs/names";
import type { Program } from "@/attach/hooks/programs/program";
import { namePattern } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";

export interface HookArguments {
  program: Program;
  agent: string;
  credentials: string | undefined;
  waitMs: number;
  isNamedReadOnly(tool: string): boolean;
}

const mistake = (message: string) => new PausepointError("invalid_argument", message);

function patternOf(name: string): RegExp {
  return new RegExp(`^${name.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`);
}

export function parseArguments(args: string[]): HookArguments {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      agent: { type: "string" },
      credentials: { type: "string" },
      wait: { type: "string", default: String(waitSeconds.byDefault) },
      "read-only": { type: "string", multiple: true, default: [] },
    },
  });
  const name = positionals.join(" ");
  if (!Object.hasOwn(programs, name)) throw mistake(`Name the program: ${Object.keys(programs).join(" or ")}.`);
  const { agent = name, credentials, wait } = values;
  if (!namePattern.test(agent))
    throw mistake(
      "--agent must be up to 100 letters, digits, dots, dashes or underscores, and start with a letter or digit.",
    );
  if (!/^\d+$/.test(wait) || Number(wait) > waitSeconds.most)
    throw mistake(`--wait must be a whole number of seconds, up to ${waitSeconds.most}.`);
  const patterns = values["read-only"].flatMap((names) => names.split(",")).map((tool) => patternOf(tool.trim()));
  return {
    program: programs[name as ProgramName],
    agent,
    credentials,
    waitMs: Number(wait) * 1000,
    isNamedReadOnly: (tool) => patterns.some((pattern) => pattern.test(tool)),
  };
}
