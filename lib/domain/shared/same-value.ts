/** Compares two JSON values. The order of an object's keys does not count, because PostgreSQL does not keep it. */
export function isSameValue(one: unknown, other: unknown): boolean {
  if (typeof one !== "object" || typeof other !== "object" || one === null || other === null) return one === other;
  const [ones, others] = [new Map(Object.entries(one)), new Map(Object.entries(other))];
  return [...ones.keys(), ...others.keys()].every((key) => isSameValue(ones.get(key), others.get(key)));
}
