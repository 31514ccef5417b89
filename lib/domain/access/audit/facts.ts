import type { AuditEntry } from "@/lib/contract/access/audit";
import { EVERY_AGENT } from "@/lib/contract/shared/codes";
import type { Blackout, Cadence, Spacing } from "@/lib/contract/shared/timing";
import { describeRoles } from "@/lib/domain/access/roles";
import type { ProjectRoles } from "@/lib/domain/shared/actors";
import { formatDuration, formatList, shortId } from "@/lib/domain/shared/format";
import { type Label, pairOf } from "@/lib/domain/shared/labels";
import { describeProject } from "@/lib/domain/shared/project-words";
import { blackoutsInWords, cadenceInWords, spacingInWords } from "@/lib/domain/shared/timing-words";
import { ruleFactsOf, ruleOf } from "./rule-facts";
import { holdIdsOf, runIdsOf } from "./subject";
import { spaced } from "./words";

export interface AuditFact {
  label: string;
  text: string;
  path?: string;
}

type TimeWords = (at: string | number) => string;

const MOST_LISTED = 6;
const MOST_AGENTS = 4;
const MOST_LINKED = 3;

const labels = new Map([
  ["added", "schedules added"],
  ["cron", "schedule"],
  ["except", "now exempt"],
  ["excludeLabels", "leaves out"],
  ["gapWarnMs", "most unsaved work"],
  ["inputUsdPerMillion", "dollars for a million input tokens"],
  ["keepHours", "hours kept"],
  ["method", "by"],
  ["outputUsdPerMillion", "dollars for a million output tokens"],
  ["overrun", "when overdue"],
  ["ruleName", "rule"],
  ["sampleSize", "runs sampled"],
]);

/** The names under which payloads are stored. */
const payloadWords = new Map([
  ["details", "details of calls and effects"],
  ["found", "a reconciled result"],
  ["late", "a late result"],
  ["lease-args", "a lease's arguments"],
  ["lease-value", "a lease's value"],
  ["message", "messages"],
  ["outcome", "an operation's result"],
  ["story", "the values in its story"],
]);

/** The entry's title, subject or agents already say these. */
const saidElsewhere = /(^id|Id|Ids|^scope|^agent|^name|^email|^happened|^draining)$/;

function labelOf(name: string): string {
  return labels.get(name) ?? spaced(name.replace(/(Ms|At)$/, ""));
}

function textWords(name: string, value: string): string {
  if (name === "opened") {
    const [stored = "", number] = value.split(":");
    return stored === "state" ? `the state at checkpoint ${number}` : (payloadWords.get(stored) ?? stored);
  }
  if (name === "agents" && value === EVERY_AGENT) return "all";
  if (name === "project") return describeProject(value);
  if (name === "method" && value === "sso") return "single sign-on";
  if (/^kinds?$/.test(name) && value === "restore") return "dry resume";
  return name === "alertKinds" ? value.replaceAll("_", " ") : value;
}

function valueWords(name: string, value: unknown, time: TimeWords): string {
  if (value === null) return name === "keepHours" ? "as finished runs" : "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number" && name.endsWith("Ms")) return formatDuration(value);
  if (typeof value === "number" || typeof value === "string")
    return name.endsWith("At") && !Number.isNaN(new Date(value).getTime()) ? time(value) : textWords(name, `${value}`);
  if (name === "roles") return describeRoles(value as ProjectRoles);
  if (name === "cadence") return cadenceInWords(value as Cadence);
  if (name === "spread") return spacingInWords(value as Spacing);
  if (name === "blackouts") return blackoutsInWords(value as Blackout[]);
  if (Array.isArray(value))
    return formatList([...new Set(value.map((item) => valueWords(name, item, time)))], MOST_LISTED);
  if (name === "excludeLabels") return pairOf(value as Label);
  const parts = Object.entries(Object(value));
  return parts.map(([inner, part]) => `${labelOf(inner)} ${valueWords(inner, part, time)}`).join(", ");
}

/** A change of a lock has its own title, and `role` is only the highest of `roles`. */
function isRepeated(name: string, { action, details }: AuditEntry): boolean {
  return (name === "locked" && action === "amendHold") || (name === "role" && "roles" in details);
}

/** The runs and holds that the subject does not already link to. */
function linksOf(entry: AuditEntry): AuditFact[] {
  const linked = (label: string, ids: string[]) =>
    ids.slice(0, MOST_LINKED).map((id) => ({ label, text: shortId(id), path: `/${label}s/${encodeURIComponent(id)}` }));
  const runIds = runIdsOf(entry);
  const runs = linked("run", runIds).filter(({ text }) => !entry.subject?.includes(text));
  return [...linked("hold", holdIdsOf(entry)), ...runs];
}

/** What an entry says besides its title, subject and reason. `time` writes a time in the reader's zone. */
export function factsOf(entry: AuditEntry, time: TimeWords): AuditFact[] {
  if (ruleOf(entry)) return ruleFactsOf(entry);
  const { action, details, subject, agents } = entry;
  // Only in a change do null and false say something: that a value was cleared or turned off.
  const isChange = /^(amend|change|configure|edit)/.test(action);
  const given = Object.entries(details)
    .filter(([name, value]) => !saidElsewhere.test(name) && ((value !== null && value !== false) || isChange))
    .filter(([name]) => !isRepeated(name, entry))
    .map(([name, value]) => ({
      label: labelOf(name === "cadence" && "spread" in details ? "spreadFrom" : name),
      text: valueWords(name, value, time),
    }));
  const hasMoreAgents = !("agents" in details) && agents.some((agent) => !subject?.includes(agent));
  const ofAgents = hasMoreAgents ? [{ label: "agents", text: formatList(agents, MOST_AGENTS) }] : [];
  return [...ofAgents, ...given.filter(({ text }) => text !== ""), ...linksOf(entry)];
}

export function describeFacts(entry: AuditEntry, time: TimeWords): string {
  return factsOf(entry, time)
    .map(({ label, text }) => `${label}: ${text}`)
    .join("; ");
}
