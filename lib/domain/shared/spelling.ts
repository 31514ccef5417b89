/** Names and labels are stored exactly as a program gave them. People type them in any letter case, and with spaces. */

const folded = (text: string) => text.trim().toLowerCase();

/** The one of `known` that was meant. There is none if several differ from what was typed only by letter case. */
export function spellingOf<Name extends string>(typed: string, known: readonly Name[]): Name | undefined {
  const exact = known.find((name) => name === typed.trim());
  if (exact !== undefined) return exact;
  const [only, ...others] = new Set(known.filter((name) => folded(name) === folded(typed)));
  return others.length === 0 ? only : undefined;
}
