const graphemes = new Intl.Segmenter();

/**
 * Makes text fit to store: trims it, replaces the characters that the database refuses, and cuts it to at most
 * `maxLength` code points.
 */
export function mendText(given: string, maxLength: number): string {
  // A code point is at most two UTF-16 units, so anything beyond this length would be cut anyway.
  const text = given
    .trim()
    .slice(0, 2 * maxLength + 2)
    .replace(/[\0\p{Cs}]/gu, "\ufffd");
  const codePoints = [...text];
  if (codePoints.length <= maxLength) return text;
  const cutAt = codePoints.slice(0, maxLength - 1).join("").length;
  // Do not cut through a flag or a letter with its accents, unless it is the first character of the text.
  const wholeUpTo = graphemes.segment(text).containing(cutAt)?.index || cutAt;
  return `${text.slice(0, wholeUpTo)}…`;
}
