interface Named {
  key: string;
  label: string | null;
}

/**
 * Gives the function that names what kind of effect each of these is. Either name may be unique to one effect: a label
 * may hold an order's number, and the key of a tool call or a wrapped function is its label followed by an id or a hash.
 */
export function kindsAmong(effects: Named[]): (effect: Named) => string {
  const countsOf = (field: keyof Named) => {
    const counts = new Map<string | null, number>();
    for (const { [field]: name } of effects) counts.set(name, (counts.get(name) ?? 0) + 1);
    return (name: string) => counts.get(name) ?? 0;
  };
  const [withKey, withLabel] = [countsOf("key"), countsOf("label")];
  return ({ key, label }) =>
    label !== null && (key.startsWith(`${label} `) || withLabel(label) > withKey(key)) ? label : key;
}
