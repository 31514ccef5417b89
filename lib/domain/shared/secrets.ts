export const SECRET = { $pausepoint: "secret" };

/** Replaces each field with a secret name, at any depth of a value's JSON form. A Map's entries count as fields. */
export function maskSecrets(json: unknown, names: readonly string[]): unknown {
  if (names.length === 0 || json === null || typeof json !== "object") return json;
  if (Array.isArray(json)) {
    const isSecretEntry = json.length === 2 && (names as readonly unknown[]).includes(textOfKey(json[0]));
    return isSecretEntry ? [json[0], SECRET] : json.map((item) => maskSecrets(item, names));
  }
  if (!("$pausepoint" in json && "value" in json)) return maskFields(json, names);
  const { $pausepoint, value } = json;
  const isEscapedObject = $pausepoint === "object" && typeof value === "object" && value !== null;
  return { $pausepoint, value: isEscapedObject ? maskFields(value, names) : maskSecrets(value, names) };
}

/** In Python, a dict's key may be a member of an enum that stands for text. */
function textOfKey(key: unknown): unknown {
  return typeof key === "object" && key !== null && "$member" in key && "value" in key ? key.value : key;
}

function maskFields(object: object, names: readonly string[]): object {
  return Object.fromEntries(
    Object.entries(object).map(([name, value]) => [name, names.includes(name) ? SECRET : maskSecrets(value, names)]),
  );
}
