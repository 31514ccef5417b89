/** Writes people's text into Markdown, so that it reads as they typed it and can add no markup but lists. */

/**
 * Puts text on one line, and escapes it so that no renderer reads it as markup and no terminal as a control sequence.
 */
export function plain(text: string): string {
  return text
    .replace(/[\p{Cc}\s]+/gu, " ")
    .trim()
    .replace(/[\\`*[\]<>|~$]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replace(/^[#+=-]|#$/g, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

const lineParts = /^([ \t]*)(?:([-*+•]|\d{1,9}[.)])[ \t]+(\[[ xX]\] )?(?=\S))?(.*)$/s;

export function isListItem(line: string): boolean {
  return lineParts.exec(line)?.[2] !== undefined;
}

/** Keeps paragraphs, line breaks, and bulleted, numbered and nested lists. Everything else is escaped. */
export function typedText(text: string): string {
  /** The list items that the next line may be inside: how far each was indented, and how far its content must be. */
  let items: { typedDepth: number; contentIndent: string }[] = [];
  let followsGap = false;
  let written = "";
  for (const line of text.split("\n")) {
    const [, spaces = "", marker, checkbox = "", rest = ""] = lineParts.exec(line) ?? [];
    if (!plain(line)) {
      followsGap = true;
      continue;
    }
    const wasInList = items.length > 0;
    items = items.filter(({ typedDepth }) => typedDepth < spaces.length);
    const indent = items.at(-1)?.contentIndent ?? "";
    if (marker) items.push({ typedDepth: spaces.length, contentIndent: `${indent} ${" ".repeat(marker.length)}` });
    // Without a blank line at each end, a renderer would run a list and the paragraph beside it together.
    const startsBlock = followsGap || wasInList !== items.length > 0;
    const separator = written === "" ? "" : startsBlock ? "\n\n" : marker ? "\n" : "  \n";
    written += `${separator}${indent}${marker ? `${marker.replace("•", "-")} ${checkbox}` : ""}${plain(rest)}`;
    followsGap = false;
  }
  return written;
}

export function link(label: string, url: string): string {
  const escaped = url.replace(/[()\\]/g, (found) => `%${found.charCodeAt(0).toString(16)}`);
  return `[${plain(label)}](${escaped.replace(/[\s<>]/g, encodeURIComponent)})`;
}
