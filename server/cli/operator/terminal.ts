import { createInterface } from "node:readline/promises";
import { styleText } from "node:util";

const styles = { good: "green", warn: "yellow", bad: "red", strong: "bold", faint: "dim" } as const;

export type Tone = keyof typeof styles;
export type Piece = string | { text: string; tone: Tone };
/** A line's colours are kept apart from its text, so that all of the text can be escaped before any colour is added. */
export type Line = Piece | Piece[];

export function toned(tone: Tone, text: string): Piece {
  return { text, tone };
}

/**
 * Characters that are escaped before they are printed, since the text may come from an agent. Control characters can
 * move the cursor, forge a line or set the clipboard, and direction marks can reorder what the reader sees.
 */
const harmful = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\p{Cs}]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function harmless(text: string): string {
  return text.replace(/[\t\n\r]+/g, " ").replace(harmful, escaped);
}

/** For running text, which keeps its tabs and line breaks. A carriage return could overwrite a line, and is dropped. */
export function harmlessText(text: string): string {
  return text
    .replaceAll("\r", "")
    .replace(harmful, (character) => ("\t\n".includes(character) ? character : escaped(character)));
}

/**
 * JSON that is safe to print, and that still parses as the same value. Line breaks are left alone, because those inside
 * strings are already escaped and the rest are only layout.
 */
export function harmlessJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(harmful, (character) =>
    character === "\n" ? character : escaped(character),
  );
}

function textOf(piece: Piece): string {
  return harmless(typeof piece === "string" ? piece : piece.text);
}

function render(line: Line, stream: NodeJS.WriteStream): string {
  const hasColours = stream.isTTY && stream.hasColors();
  const paint = (piece: Piece): string =>
    hasColours && typeof piece !== "string"
      ? styleText(styles[piece.tone], textOf(piece), { validateStream: false })
      : textOf(piece);
  return [line].flat().map(paint).join("").trimEnd();
}

/** Prints the command's answer, on standard output. */
export function print(lines: Line[]): void {
  if (lines.length > 0) console.log(lines.map((line) => render(line, process.stdout)).join("\n"));
}

/** Prints anything that is not the answer, on standard error, so that it stays out of a pipe. */
export function tell(lines: Line[]): void {
  if (lines.length > 0) console.error(lines.map((line) => render(line, process.stderr)).join("\n"));
}

/** A script is never asked to confirm, since nobody is there to answer. */
export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

export async function confirm(question: string): Promise<boolean> {
  // With `terminal: true`, readline would catch Ctrl-C itself, and the command would not get SIGINT.
  const prompt = createInterface({ input: process.stdin, terminal: false });
  process.stderr.write(`${question} [y/N] `);
  for await (const answer of prompt) {
    prompt.close();
    return /^y(es)?$/i.test(answer.trim());
  }
  return false;
}

const MOST_CHARACTERS_PER_CELL = 160;

function shortened(piece: Piece): Piece {
  const characters = [...(typeof piece === "string" ? piece : piece.text)];
  if (characters.length <= MOST_CHARACTERS_PER_CELL) return piece;
  const text = `${characters.slice(0, MOST_CHARACTERS_PER_CELL).join("")}…`;
  return typeof piece === "string" ? text : { ...piece, text };
}

/** Free text belongs in the last column, where its width cannot push others out of line. */
export function table(headings: string[], rows: Piece[][], indent = ""): Piece[][] {
  if (rows.length === 0) return [];
  const all = [headings.map((heading) => toned("faint", heading)), ...rows.map((row) => row.map(shortened))];
  const widths: number[] = [];
  for (const row of all) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, textOf(cell).length);
  }
  const gapAfter = (cell: Piece, column: number): string => " ".repeat((widths[column] ?? 0) - textOf(cell).length + 2);
  return all
    .filter((row) => row.length > 0)
    .map((row) => [indent, ...row.flatMap((cell, column) => [cell, gapAfter(cell, column)])]);
}

/** Redraws in place on a terminal. Elsewhere, such as in a CI log, it prints one line for each new `milestone`. */
export class Progress {
  #linesDrawn = 0;
  #milestone: string | undefined;

  show(lines: Line[], milestone: string): void {
    const { stderr } = process;
    if (stderr.isTTY && process.env.TERM !== "dumb") {
      const fitting = lines.slice(0, Math.max(1, (stderr.rows || 24) - 1));
      const frame = fitting.map((line) => `${render(line, stderr)}\n`).join("");
      // With wrapping off, each line takes one row however wide it is, so the count to erase is exact.
      stderr.write(`${this.#erasure()}\x1b[?7l${frame}\x1b[?7h`);
      this.#linesDrawn = fitting.length;
    } else if (milestone !== this.#milestone) {
      tell([milestone]);
    }
    this.#milestone = milestone;
  }

  clear(): void {
    if (this.#linesDrawn > 0) process.stderr.write(this.#erasure());
    this.#linesDrawn = 0;
  }

  #erasure(): string {
    return this.#linesDrawn > 0 ? `\r\x1b[${this.#linesDrawn}A\x1b[J` : "";
  }
}
