import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { hideSecrets } from "./secrets";

/** A file may come from a stranger's repository, and a control character in it could redraw the terminal. */
export function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

/** A unified diff for the screen. Secrets are hidden first, since what gives one away may lie outside the lines shown. */
export function describeChange(path: string, before: string | undefined, after: string): string {
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
  const oldName = before === undefined ? "/dev/null" : path;
  const [from, to] = [hideSecrets(before ?? ""), hideSecrets(after)];
  return harmless(createTwoFilesPatch(oldName, path, from, to, undefined, undefined, options).replaceAll("\r\n", "\n"));
}
