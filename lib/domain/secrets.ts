export const SECRET = { $pausepoint: "secret" };

/** Replaces each field with a secret name, at any depth of a value's JSON form. A Map's entries count as fields. */
export function maskSecrets(json: unknown, names: readonly string[]): unknown {
  if (names.length === 0 || json === null || typeof json !== "object") return json;
  if (Array.isArray(json)) {
    const isSecretEntry = json.length === 2 && typeof json[0] === "string" && names.includes(json[0]);
    return isSecretEntry ? [json[0], SECRET] : json.map((item) => maskSecrets(item, names));
  }
  const isTagged = "$pausepoint" in json && typeof json.$pausepoint === "string";
  return Object.fromEntries(
    Object.entries(json).map(([name, value]) => {
      const isEnvelope = isTagged && (name === "$pausepoint" || name === "value");
      return [name, !isEnvelope && names.includes(name) ? SECRET : maskSecrets(value, names)];
    }),
  );
}
