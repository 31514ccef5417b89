/** Finds the servers in a client's configuration, and rewrites one. */
import { isDeepStrictEqual } from "node:util";
import { dropFromList, type Format, prependToList } from "@/attach/files/format";
import { isObject, type JsonObject } from "@/attach/files/json";
import { UnreadableFile } from "@/attach/files/text-file";

export interface Server {
  name: string;
  path: string[];
  entry: unknown;
}

/** Most clients use the first. Then come VS Code's two, Codex's, and Claude Code's for each project. */
const LISTS = [["mcpServers"], ["servers"], ["mcp", "servers"], ["mcp_servers"], ["projects", "*", "mcpServers"]];

function* under(value: unknown, [key, ...rest]: string[], path: string[]): Generator<Server> {
  if (key === undefined) yield { name: path.at(-1) ?? "", path, entry: value };
  else if (isObject(value)) {
    for (const name of Object.keys(value)) {
      if (key === "*" || key === name) yield* under(value[name], rest, [...path, name]);
    }
  }
}

export function serversIn(format: Format, text: string): Server[] {
  const settings = format.parse(text);
  return LISTS.flatMap((list) => [...under(settings, [...list, "*"], [])]);
}

/** Changes only the settings that differ. Of `args` it changes only the front, where the gateway's words go. */
export function rewriteServer(format: Format, before: string, { name, path, entry }: Server, next: JsonObject): string {
  const old = entry as JsonObject;
  let text = before;
  for (const [key, value] of Object.entries(next)) {
    if (isDeepStrictEqual(value, old[key])) continue;
    const isArgs = key === "args" && Array.isArray(old.args) && Array.isArray(value);
    text = isArgs
      ? replaceFront(format, text, [...path, key], old.args as string[], value)
      : format.set(text, [...path, key], value);
  }
  for (const key of Object.keys(old)) if (!Object.hasOwn(next, key)) text = format.remove(text, [...path, key]);

  const written = serversIn(format, text).find((server) => isDeepStrictEqual(server.path, path));
  if (!isDeepStrictEqual(written?.entry, next))
    throw new UnreadableFile(`the layout of "${name}" is too unusual to edit`);
  return text;
}

function replaceFront(format: Format, text: string, path: string[], old: string[], next: string[]): string {
  let kept = 0;
  while (kept < Math.min(old.length, next.length) && old.at(-kept - 1) === next.at(-kept - 1)) kept++;
  const shortened = dropFromList(format, text, path, old.length - kept);
  return prependToList(format, shortened, path, next.slice(0, next.length - kept));
}
