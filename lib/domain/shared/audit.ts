import type { AuditRecord } from "@/lib/contract/shared/audit";
import { DEFAULT_PROJECT } from "@/lib/contract/shared/codes";
import { type Actor, refOf } from "./actors";

/** An entry's place in the chain. Its hash vouches for it and for all before it. */
export interface ChainHead {
  number: number;
  hash: string;
}

/**
 * Nothing can be removed from the audit trail, so it keeps the values only of fields that are known to hold no payload
 * and no secret. For any other field it keeps just the name, which makes a new command safe by default.
 */
const keptSuffix = /(^id|Id|Ids|Ms|At)$/;
const keptNames = new Set([
  ...["agent", "agents", "scope", "runsPerSecond", "checkpoint", "budget", "overrun", "opened", "keepHours"],
  ...["host", "alertKinds"],
  ...[
    "when",
    "mode",
    "limit",
    "previousLimit",
    "except",
    "ruleName",
    "model",
    "inputUsdPerMillion",
    "outputUsdPerMillion",
  ],
  ...["name", "email", "role", "roles", "previousRole", "method", "project"],
  ...[
    "kind",
    "kinds",
    "status",
    "sampleSize",
    "excludeLabels",
    "cron",
    "cadence",
    "spread",
    "blackouts",
    "timeZone",
    "timezone",
  ],
]);
const payloadNames = new Set(["input", "result", "body", "state"]);

/** The fields that are kept from a command's result. They say what it made, or whom it concerned. */
const identifyingNames = ["id", "name", "email", "previousRole"];

const uuid = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

function isKept([name, value]: [string, unknown]): boolean {
  if (payloadNames.has(name)) return false;
  return keptNames.has(name) || keptSuffix.test(name) || typeof value === "boolean" || value === null;
}

function fieldsOf(value: unknown): [string, unknown][] {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return [];
  return Object.entries(value).filter(([, field]) => field !== undefined);
}

function identityOf(result: unknown): [string, unknown][] {
  if (typeof result === "string") return uuid.test(result) ? [["id", result]] : [];
  return fieldsOf(result).filter(([name, value]) => identifyingNames.includes(name) && typeof value === "string");
}

/** A command that may do less than it was asked to says what it did in its result's `audited`. */
function outcomeOf(result: unknown): [string, unknown][] {
  return fieldsOf(Object(result).audited);
}

export interface AuditedCommand {
  /** The command's name on the audit trail. It must never change once a version has shipped with it. */
  name: string;
  /** The parsed input, so that the entry is the same whether a server action or a route gave the command. */
  input: unknown;
  /** The project on whose trail it goes, or `*` if it concerns the whole server. */
  project?: string;
}

export function auditRecordOf(actor: Actor, command: AuditedCommand, result?: unknown): AuditRecord {
  const { project = DEFAULT_PROJECT } = command;
  const given = fieldsOf(command.input);
  const reason = given.find(([name]) => name === "reason")?.[1];
  // `expected` is a condition on an edit, and no part of what was done.
  const fields = given.filter(([name]) => name !== "reason" && name !== "expected");
  return {
    actor: { ...refOf(actor), role: actor.role },
    action: command.name,
    ...(project !== DEFAULT_PROJECT && { project }),
    reason: typeof reason === "string" && reason !== "" ? reason : null,
    details: Object.fromEntries([...identityOf(result), ...fields.filter(isKept), ...outcomeOf(result)]),
    omitted: fields.filter((field) => !isKept(field)).map(([name]) => name),
  };
}

/** The text that is stored and hashed. PostgreSQL cannot look inside JSON that holds NUL or half a surrogate pair. */
export function recordText(record: AuditRecord): string {
  return JSON.stringify(record, (_name, value: unknown) =>
    typeof value === "string" ? value.replace(/[\0\p{Cs}]/gu, "\uFFFD") : value,
  );
}
