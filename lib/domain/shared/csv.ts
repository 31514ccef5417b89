type Cell = string | number | null;

/** A file's columns in order, each with the function that gives a row's cell. */
export type Columns<Row> = Record<string, (row: Row) => Cell>;

/**
 * Matches each place where a spreadsheet could begin a formula: the start of a cell, ignoring blanks. A spreadsheet
 * that splits on semicolons or tabs also ignores our quotes, so a cell may begin after either of those, or on any line.
 */
const formulaStart = /(?<=^|[;\t\r\n])(?=[\s\p{Cc}\p{Cf}"]*[=+\-@＝＋－＠])/gu;

export function csvCell(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  return `"${cell.replace(formulaStart, "'").replaceAll('"', '""')}"`;
}

/** The header, and then the lines of each page of rows as it arrives. */
export async function* csvOf<Row>(columns: Columns<Row>, pages: AsyncIterable<Row[]>): AsyncGenerator<string> {
  // The byte-order mark makes Excel read it as UTF-8.
  yield `\ufeff${Object.keys(columns).join(",")}\r\n`;
  const lineOf = (row: Row) => Object.values(columns).map((cellOf) => csvCell(cellOf(row)));
  for await (const rows of pages) yield rows.map((row) => `${lineOf(row).join(",")}\r\n`).join("");
}
