const punctuationAround = /^["'“”‘’<([·]+|["'“”‘’>)\],.:;]+$/g;

/** Splits a search into words, without the punctuation that comes along when they are copied from a page or an email. */
export function wordsOf(search: string): string[] {
  return search
    .toLowerCase()
    .split(/\s+/)
    .map((word) => word.replace(punctuationAround, ""))
    .filter(Boolean);
}
