import { diff3Merge } from "node-diff3";

/** Each piece is a sentence or a line, with the space after it. */
function piecesOf(text: string, separator: string): string[] {
  return text.trim() === "" ? [] : `${text.trimEnd()}${separator}`.split(/(?<=[.!?]\s+|\n)(?=\S)/);
}

/**
 * Merges two edits of one text, sentence by sentence. Where both changed the same sentence, it keeps both versions, with
 * theirs first, for a person to tidy.
 */
export function combineTexts(texts: { base: string; theirs: string; mine: string }, separator: " " | "\n"): string {
  const [theirs, base, mine] = [texts.theirs, texts.base, texts.mine].map((text) => piecesOf(text, separator));
  return diff3Merge(theirs ?? [], base ?? [], mine ?? [])
    .flatMap(({ ok, conflict }) => {
      if (!conflict) return ok;
      // Changes to neighbouring sentences count as one conflict, in which each side still has the other's old sentence.
      const has = (pieces: string[], piece: string) => pieces.some((each) => each.trim() === piece.trim());
      const { a, o, b } = conflict;
      const kept = a.filter((piece) => !has(o, piece) || has(b, piece));
      const added = b.filter((piece) => !has(o, piece) && !has(a, piece));
      const isMineEarlier = a[0] !== undefined && has(o, a[0]) && !has(b, a[0]);
      return isMineEarlier ? [...added, ...kept] : [...kept, ...added];
    })
    .join("")
    .trimEnd();
}
