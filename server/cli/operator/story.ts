import type { StoryEntry, StoryFold, StoryOperation } from "@/lib/contract/engine/story";
import {
  figuresOf,
  figuresOfTotals,
  goneWords,
  headingOf,
  namesOf,
  partialFoldWords,
  statusOf,
  timesOf,
  titleOfEvents,
  valueLabelOf,
  withheldWords,
  wordsInStory,
} from "@/lib/domain/engine/story/words";
import { trimmedSteps } from "@/lib/domain/engine/timeline/trim-words";
import { inOneLine } from "@/lib/domain/engine/values/readable";
import { errorInOneLine } from "@/lib/domain/engine/values/stored-error";
import { formatList, shortId } from "@/lib/domain/shared/format";
import type { Json } from "@/sdk/src/protocol";
import { wholeNumber } from "./arguments";
import { type CommonOptions, operate, operatorCommand, type Result, type Session } from "./command";
import { resolveRunId } from "./lookup";
import { type Piece, toned } from "./terminal";
import { localTime } from "./words";

interface StoryOptions extends CommonOptions {
  unfolded?: true;
  limit: number;
  cursor?: string;
}

type Lines = Piece[][];

const indented = (lines: Lines): Lines => lines.map((line) => ["  ", ...line]);
const timeOf = (at: string): Piece => toned("faint", `${localTime(at)}  `);

function fact(label: string, text: string | null | undefined): Lines {
  return text ? [[toned("faint", `  ${label.padEnd(9)}`), text]] : [];
}

const valueFact = (label: string, value: Json | undefined) =>
  value === undefined ? [] : fact(label, inOneLine(value));

function operationLines(entry: StoryOperation): Lines {
  const { reply, gone, childId, error } = entry;
  const { kind, name } = headingOf(entry);
  const notes = [statusOf(entry), childId && `run ${shortId(childId)}`, ...figuresOf(entry)].filter(Boolean);
  return [
    [timeOf(entry.at), kind ? `${kind} ` : "", toned("strong", name), `  ${notes.join(" · ")}`],
    ...valueFact("With", entry.details),
    ...fact("Said", reply?.text),
    ...fact("Asked", reply && formatList(reply.tools)),
    ...valueFact("Got", entry.result),
    ...fact("Error", error === undefined ? undefined : errorInOneLine(error)),
    ...fact("", gone && goneWords[gone]),
  ];
}

function foldLines(fold: StoryFold, attached: boolean): Lines {
  const figures = [`until ${localTime(fold.lastAt)}`, ...figuresOfTotals(fold.totals)].join(" · ");
  const part = (title: string, entries: StoryEntry[]): Lines =>
    entries.length === 0 ? [] : [[toned("faint", title)], ...entries.flatMap((entry) => entryLines(entry, attached))];
  return [
    [timeOf(fold.firstAt), toned("warn", `${timesOf(fold)} `), toned("strong", namesOf(fold)), `  ${figures}`],
    ...indented([
      ...(fold.isPartial ? [[partialFoldWords]] : []),
      ...part(`${titleOfEvents(fold)}:`, fold.events),
      ...part("Latest round:", fold.round),
    ]),
  ];
}

function entryLines(entry: StoryEntry, attached: boolean): Lines {
  if (entry.type === "operation") return operationLines(entry);
  if (entry.type === "fold") return foldLines(entry, attached);
  const { title, detail, tone } = wordsInStory(entry.event, attached);
  return [
    [timeOf(entry.event.at), toned(tone === "bad" ? "bad" : tone ? "warn" : "strong", title)],
    ...(detail ? [[`  ${detail}`]] : []),
    ...valueFact(valueLabelOf(entry.event), entry.value),
  ];
}

async function showStory({ api }: Session, given: string, { unfolded, limit, cursor }: StoryOptions): Promise<Result> {
  const runId = await resolveRunId(api, given);
  const story = await api.call("getStory", { runId, limit, cursor, unfolded: unfolded && "true" });
  const { items, nextCursor, attached, withheld, trimmed } = story;
  const notes = [
    withheld && withheldWords[withheld],
    nextCursor && `There is more. Add --cursor ${nextCursor} for what came before.`,
    !nextCursor && trimmed && `The run is trimmed: the story of ${trimmedSteps(trimmed)} is gone.`,
  ];
  return {
    json: story,
    lines: [
      ...notes.flatMap((note) => (note ? [toned("faint", note)] : [])),
      ...items.flatMap((entry) => entryLines(entry, attached)),
    ],
  };
}

export const storyCommand = operatorCommand("story", ["3f2a9c1e", "3f2a9c1e --unfolded --limit 100"])
  .description("print what a run's model said and what its tools did, with repeats folded")
  .argument("<run>", "a run's id, or its first 8 characters")
  .option("--unfolded", "list each repeat")
  .option("--limit <count>", "how many of the latest entries to print, up to 100", wholeNumber, 40)
  .option("--cursor <cursor>", "go back from a later page")
  .action((run: string, options: StoryOptions) => operate(options, (session) => showStory(session, run, options)));
