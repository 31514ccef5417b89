/** Conditions on runs for what a person types into a search box or a filter. */

import { and, or, type SQL, sql } from "drizzle-orm";
import { jsonParameter } from "@/db/bulk";
import { runs, runTools } from "@/db/schema";
import type { World } from "@/lib/domain/engine/model/records";
import { matchesOfRepeating } from "@/lib/domain/engine/rules/loops";
import { shortToolName } from "@/lib/domain/engine/usage/tally";
import { type Label, pairOf, readLabel, splitPair } from "@/lib/domain/shared/labels";
import { CONVERSATION_LABEL } from "@/sdk/src/protocol";
import { unfinished, withinScope, withLabels } from "./filters";

/** A conversation is asked for in the words of the index `runs_by_conversation`. */
function withLabel({ name, value }: Label): SQL {
  return name === CONVERSATION_LABEL
    ? sql`${runs.labels} ->> 'conversation' = ${value}`
    : withLabels({ [name]: value });
}

/** Spaces around the value may be part of it or a habit of the typist, so it matches either way. */
export function withLabelPair(pair: string): SQL | undefined {
  const label = splitPair(pair);
  if (typeof label === "string") return sql`false`;
  return or(...[...new Set([label.value, label.value.trim()])].map((value) => withLabel({ ...label, value })));
}

/** Runs that have, for each name among the pairs, one of the values given for it. */
export function withAnyValues(pairs: string[]): SQL | undefined {
  const nameOf = (pair: string) => pair.split("=")[0]?.trim();
  const names = [...new Set(pairs.map(nameOf))];
  return and(...names.map((name) => or(...pairs.filter((pair) => nameOf(pair) === name).map(withLabelPair))));
}

/** For leaving runs out, where it is safer to match too many than to miss one over a capital letter. */
export function withLabelInAnyCase({ name, value }: Label): SQL {
  return sql`exists (
    select from jsonb_each_text(${runs.labels}) label
    where lower(label.key) = lower(${name}) and lower(btrim(label.value)) = lower(btrim(${value})))`;
}

function contains(haystack: SQL, needle: string): SQL {
  return sql`strpos(lower(${haystack}), lower(${needle})) > 0`;
}

function inLabels(words: string): SQL {
  const label = readLabel(words);
  const needle = typeof label === "string" ? words : pairOf(label);
  // Searching labels pair by pair is slow. So it is done only for runs whose labels, as JSON text, contain the longest
  // piece of the search that JSON would not escape.
  const [piece = ""] = needle.split(/[="\\\p{Cc}]/u).toSorted((a, b) => b.length - a.length);
  return sql`(${contains(sql`${runs.labels}::text`, piece)} and exists (
    select from jsonb_each_text(${runs.labels}) label where ${contains(sql`label.key || '=' || label.value`, needle)}))`;
}

/** Pages print a run as "refunds 3f2a9c1e" or "Run 3f2a9c1e", so one word may come before a short id. */
function inId(words: string): SQL {
  const [, start] = /^([0-9a-f-]+)$/i.exec(words) ?? /^\S+\s+([0-9a-f]{8}[0-9a-f-]*)$/i.exec(words) ?? [];
  return start ? sql`starts_with(${runs.id}::text, lower(${start}))` : sql`false`;
}

export function mentioning(words: string): SQL {
  const inNote = contains(sql`${runs.progress} ->> 'note'`, words);
  return sql`(${inId(words)} or ${contains(sql`${runs.agent}`, words)} or ${inNote} or ${inLabels(words)})`;
}

export function usingTool(name: string): SQL {
  return sql`${runs.id} in (select run_id from ${runTools} where name = ${shortToolName(name)})`;
}

const hasLongCycle = matchesOfRepeating.map((least, index) => `$.trail.matches[${index}] >= ${least}`).join(" || ");

/** After so many rounds, the trail's recent operations are those of the loop and no others. */
const namesInLoop = sql`jsonb_path_query_array(${runs.meter}, '$.trail.recent[*].name')`;

export function isRepeating({ exemptions }: World): SQL {
  const isExempt = or(
    ...exemptions.map(({ scope, except }) =>
      and(withinScope(scope), sql`${namesInLoop} <@ ${jsonParameter(except)}::jsonb`),
    ),
  );
  return sql`(${unfinished} and ${runs.meter} @@ ${sql.raw(`'${hasLongCycle}'`)} and (${isExempt ?? sql`false`}) is not true)`;
}
