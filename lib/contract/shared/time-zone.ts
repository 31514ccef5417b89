function resolveZone(timeZone: string): string | undefined {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

export function isTimeZone(timeZone: string): boolean {
  return resolveZone(timeZone) !== undefined;
}

const regions = ["Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific"];

/** "america/new york" and "New York" both become "America/New_York". */
export function tidyTimeZone(typed: string): string {
  const joined = typed
    .trim()
    .replace(/ ?\/ ?/g, "/")
    .replace(/\s+/g, "_");
  const name = [joined, ...regions.map((region) => `${region}/${joined}`)].find(isTimeZone);
  if (name === undefined) return typed;
  const resolved = resolveZone(name);
  if (resolved?.toLowerCase() === name.toLowerCase()) return resolved;
  // A zone's other names are kept, because Intl would swap Asia/Kolkata for its old name, Asia/Calcutta.
  if (/^[a-z]{2,3}$/i.test(name)) return name.toUpperCase();
  return name.replace(/^us\/|(?<![a-z])[a-z]/gi, (start) => start.toUpperCase());
}
