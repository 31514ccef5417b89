import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";

/** A setting of JSON or TOML whose name suggests a secret, and its value. */
const SECRET =
  /((?:token|secret|key|password|authorization|cookie)[\w-]*["']?\s*[:=]\s*)("(?:[^"\\\n]|\\.)*"|'[^'\n]*')/gi;

/** A file may come from a stranger's repository, and a control character in it could redraw the terminal. */
export function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

/** A unified diff for the screen. These files hold other services' secrets, so values that look like one are hidden. */
export function describeChange(path: string, before: string | undefined, after: string): string {
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
  const oldName = before === undefined ? "/dev/null" : path;
  const patch = createTwoFilesPatch(oldName, path, before ?? "", after, undefined, undefined, options);
  const shown = patch.replace(SECRET, (all, name, value) => (value.includes("${") ? all : `${name}"(hidden)"`));
  return harmless(shown.replaceAll("\r\n", "\n"));
}
