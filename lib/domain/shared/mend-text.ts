const graphemes = new Intl.Segmenter();

/** Text that the database can store, of at most `maxLength` code points. Text that already is comes back trimmed. */
export function mendText(given: string, maxLength: number): string {
  // A code point takes two units at most, so nothing further on can matter.
  const text = given
    .trim()
    .slice(0, 2 * maxLength + 2)
    .replace(/[\0\p{Cs}]/gu, "\ufffd");
  const codePoints = [...text];
  if (codePoints.length <= maxLength) return text;
  const cutAt = codePoints.slice(0, maxLength - 1).join("").length;
  // A flag, or a letter with its accents, is kept whole or not at all, unless it is all there is.
  const wholeUpTo = graphemes.segment(text).containing(cutAt)?.index || cutAt;
  return `${text.slice(0, wholeUpTo)}…`;
}
