/** Configuration files hold other services' secrets, and a terminal is often shared or recorded. */
const NAME = String.raw`(?:token|secret|key|password|passwd|authorization|cookie)[\w-]*`;
const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`;

/** Each matches what comes before a secret, and the secret. */
const PLACES = [
  // A setting of JSON or TOML.
  new RegExp(String.raw`(${NAME}["']?\s*[:=]\s*)(${QUOTED})`, "gi"),
  // The argument after a flag.
  new RegExp(String.raw`(["']--?[\w-]*${NAME}["']\s*,\s*)((?!["']--)(?:${QUOTED}))`, "gi"),
  // Within a string: a flag, a variable, a header or a URL's query.
  new RegExp(String.raw`(${NAME}(?:=|: ?)(?:Bearer |Basic )?)([^\s"'&\\[{][^\s"'&\\]*)`, "gi"),
  // A URL's password.
  /(:\/\/[^\s"'/:@]*:)([^\s"'/]+)(?=@)/g,
  // Whatever looks random, wherever it is.
  /(^|[^a-z\d])((?=[a-z]*\d)[a-z\d]{24,})/gi,
];

/** A variable such as `${env:KEY}` is no secret, and stays. */
function hide(all: string, before: string, secret: string): string {
  const quote = /^["']/.exec(secret)?.[0] ?? "";
  return secret.includes("${") ? all : `${before}${quote}(hidden)${quote}`;
}

export function hideSecrets(text: string): string {
  return PLACES.reduce((shown, place) => shown.replace(place, hide), text);
}
