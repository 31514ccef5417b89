import { type Passage, PassageReader } from "@/lib/domain/engine/values/passages";
import { inOneLine } from "@/lib/domain/engine/values/readable";
import { attachedWords } from "@/lib/domain/engine/views/attached-words";
import { plural, shortId } from "@/lib/domain/shared/format";
import {
  type Chunk,
  describeError,
  type Json,
  type StreamItem,
  type StreamStatus,
  StreamView,
} from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import { type CommonOptions, exitCodes, operate, operatorCommand, type Result, type Session } from "./command";
import { resolveRunId } from "./lookup";
import { harmless, harmlessText, tell } from "./terminal";

interface FollowOptions extends CommonOptions {
  live?: boolean;
}

const statusWords: Partial<Record<StreamStatus, string>> = {
  paused: "The run is paused.",
  in_doubt: "A hold has stopped the run, but the stop is in doubt.",
  running: "The run has been resumed.",
};

const attachedStatusWords: typeof statusWords = {
  paused: `The run is paused. ${attachedWords.paused}`,
  in_doubt: "A hold has stopped the run's tools, but the stop is in doubt.",
  running: "The run may use its tools again.",
};

/** Prints a stream's chunks on standard output, and what becomes of the run on standard error. */
class Printer {
  readonly view = new StreamView();
  private readonly reader = new PassageReader();
  /** How many of the view's chunks have been printed, and the offset that they all lie before. */
  private printedCount = 0;
  private printedUntil = 0;
  private toldStatus: StreamStatus = "running";
  private isInLine = false;
  private readonly statusWords: typeof statusWords;

  constructor(isAttached: boolean) {
    this.statusWords = isAttached ? attachedStatusWords : statusWords;
  }

  add(item: StreamItem): void {
    const printed = this.view.add(item).filter(({ offset }) => offset < this.printedUntil);
    if (printed.length === 0) return;
    this.printedCount -= printed.length;
    this.note(`Taken back: ${describe(printed)}.`);
  }

  printChunks(): void {
    const { chunks, next } = this.view;
    for (const chunk of chunks.slice(this.printedCount)) {
      const read = this.reader.read(chunk);
      if (!read) continue;
      if (!read.joins) this.endLine();
      this.write(textOf(read.passage, read.joins));
    }
    [this.printedCount, this.printedUntil] = [chunks.length, next];
  }

  tellStatus(): void {
    const { status } = this.view;
    const words = status !== this.toldStatus && this.statusWords[status];
    this.toldStatus = status;
    if (words) this.note(words);
  }

  endLine(): void {
    if (this.isInLine) this.write("\n");
  }

  private note(words: string): void {
    this.endLine();
    tell([words]);
  }

  private write(text: string): void {
    process.stdout.write(text);
    if (text !== "") this.isInLine = !text.endsWith("\n");
  }
}

function textOf(passage: Passage, joins: boolean): string {
  if (passage.kind === "value")
    return `${passage.label ? `${harmless(passage.label)}: ` : ""}${harmless(inOneLine((passage.value ?? null) as Json))}`;
  return (passage.kind === "reasoning" && !joins ? "Reasoning: " : "") + harmlessText(passage.text);
}

function describe(chunks: Chunk[]): string {
  const reader = new PassageReader();
  const text = chunks.map((chunk) => Object(reader.read(chunk)?.passage).text ?? "").join("");
  return text.trim()
    ? `the text above from "${[...text.trim()].slice(0, 40).join("")}" onwards`
    : plural(chunks.length, "chunk");
}

const whyWithheld = new Map([
  ["secret", "This token's role may not open payloads, and a run's chunks are payloads."],
  ["erased", "An admin has erased this run's payloads, and its chunks with them."],
]);

async function follow({ api, sayIfCutShort }: Session, typedId: string, options: FollowOptions): Promise<Result> {
  const runId = await resolveRunId(api, typedId);
  const isLive = !options.json && (options.live ?? process.stdout.isTTY);
  const isAttached = (await api.call("getRun", { runId })).kind === "attached";
  if (isAttached && !options.json) tell(["An attached run sends no chunks, so only its pauses and its end are shown."]);
  const printer = new Printer(isAttached);
  function catchUp(): void {
    if (isLive) printer.printChunks();
    if (!options.json) printer.tellStatus();
  }
  sayIfCutShort(`Stopped following run ${shortId(runId)}, which is not affected.`);
  // The reader of a pipe has had enough, as `head` soon has.
  process.stdout.on("error", (error) => {
    if (Object(error).code !== "EPIPE") throw error;
    process.exit(exitCodes.yes);
  });
  let soon: NodeJS.Immediate | undefined;
  try {
    for await (const item of api.stream(runId)) {
      clearImmediate(soon);
      const withheld = item.type === "chunk" && whyWithheld.get(Object(item.value).$pausepoint);
      if (withheld) throw new PausepointError("forbidden", withheld);
      printer.add(item);
      // Items that arrive together are printed together, so that what is already taken back is left out.
      soon = setImmediate(catchUp);
    }
  } finally {
    clearImmediate(soon);
  }

  const { chunks, end } = printer.view;
  if (!options.json) {
    printer.printChunks();
    printer.endLine();
    if (chunks.length === 0 && !isAttached) tell(["The run has no chunks. An agent sends them with `ctx.emit`."]);
    if (end?.status === "completed" && isAttached) tell(["The run has completed."]);
    if (end?.status === "killed") tell(["The run was killed."]);
    if (end?.status === "failed") tell([`The run failed: ${describeError(end.error)}`]);
  }
  return { json: { chunks: chunks.map(({ value }) => value), end }, lines: [], isNo: end?.status !== "completed" };
}

export const followCommand = operatorCommand("follow", ["3f2a9c1e", "3f2a9c1e > answer.txt"])
  .description("print what a run streams to its caller, up to its end; exit 1 unless the run completes")
  .argument("<run>", "the run's id, or its first 8 characters")
  .option("--live", "print into a pipe or file as the chunks come, although some may be taken back")
  .action((run: string, options: FollowOptions) => operate(options, (session) => follow(session, run, options)));
