import { isSameValue } from "@/lib/domain/shared/same-value";

/**
 * What an edit form sends: only the fields that differ from `saved`, and as `expected` what each of them was. The server
 * then keeps a colleague's change to another field, and refuses to overwrite one to the same field.
 */
export function changesTo<Edited extends object, Saved extends Record<keyof Edited, unknown>>(
  saved: Saved,
  edited: Edited,
): Partial<Edited> & { expected: Partial<Pick<Saved, keyof Edited>> } {
  const names = (Object.keys(edited) as (keyof Edited)[]).filter((name) => !isSameValue(edited[name], saved[name]));
  const pick = <From extends Record<keyof Edited, unknown>>(from: From) =>
    Object.fromEntries(names.map((name) => [name, from[name]])) as Partial<Pick<From, keyof Edited>>;
  return { ...(pick(edited) as Partial<Edited>), expected: pick(saved) };
}
