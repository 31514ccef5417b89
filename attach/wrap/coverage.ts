/** Which servers the gateway cannot stand in front of. Wrapping one would break it, so it is left, and named. */
import { isObject, type JsonObject } from "@/attach/files/json";
import type { ClientName } from "./clients";

const HTTP_TYPES = ["http", "streamable-http", "streamableHttp", "streamable_http"];
const OAUTH_SETTINGS = ["oauth", "oauth_resource", "scopes", "auth", "authProviderType"];
const HEADER_SETTINGS = ["headers", "http_headers", "env_http_headers"];

const isWords = (value: unknown) => Array.isArray(value) && value.every((word) => typeof word === "string");
const isTextTable = (value: unknown) => isObject(value) && isWords(Object.values(value));

/** Says why not. A server that only looks unsuitable is wrapped if the user has named it. */
export function obstacleTo(entry: unknown, client: ClientName | undefined, isNamed: boolean): string | undefined {
  if (!isObject(entry)) return "its settings are not an object";
  const url = entry.httpUrl ?? entry.url;
  if (entry.command !== undefined && url !== undefined) return "it has both a command and a URL";
  if (typeof entry.command === "string" && entry.command.trim()) return obstacleToCommand(entry, entry.command);
  if (typeof url !== "string") return "it has neither a command nor a URL";
  const certain = obstacleToUrl(entry, url);
  if (certain || isNamed) return certain;
  const likely = doubtAboutUrl(entry, url, client);
  return likely && `${likely}. If it does not, name it with --server`;
}

function obstacleToCommand(entry: JsonObject, command: string): string | undefined {
  if (!isWords(entry.args ?? [])) return "its args are not a list of strings";
  if (/^[^/\\]*\s/.test(command)) return "its command has arguments in it. Move them to args";
  if (entry.sandboxEnabled) return "it runs in the client's sandbox, which would shut the gateway in too";
  const place = entry.environment_id ?? entry.experimental_environment ?? "local";
  return place === "local" ? undefined : "it runs on another machine";
}

function obstacleToUrl(entry: JsonObject, url: string): string | undefined {
  const type = entry.type ?? "http";
  if (type === "sse") return "it uses the old SSE transport";
  if (!HTTP_TYPES.includes(String(type))) return `its type is ${JSON.stringify(type)}, and not stdio or HTTP`;
  if (!/^(https?:|\$)/i.test(url)) return "its URL is not http or https";
  if (/^https?:\/\/[^/?]*@/i.test(url)) return "its URL has a password in it. Move that to a header";
  if (OAUTH_SETTINGS.some((name) => entry[name])) return "its client signs in to it with OAuth";
  if (entry.headersHelper || entry.http_headers_helper) return "a program makes its headers";
  if (entry.args !== undefined) return "it has both args and a URL";
  const tables = [...HEADER_SETTINGS, "env"].filter((name) => !isTextTable(entry[name] ?? {}));
  return tables[0] && `its ${tables[0]} must map names to strings`;
}

/** A client signs in with OAuth whenever a server asks it to, so the file need not mention that. */
function doubtAboutUrl(entry: JsonObject, url: string, client: ClientName | undefined): string | undefined {
  const isSaidToBeHttp = entry.type !== undefined || entry.httpUrl !== undefined;
  if (!isSaidToBeHttp && (client === "gemini" || /\/sse\/?(\?|$)/.test(url))) return "it may use the old SSE transport";
  const isLocal = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/i.test(url);
  const names = [...HEADER_SETTINGS.flatMap((name) => Object.keys(entry[name] ?? {})), url.split("?")[1] ?? ""];
  const hasSecret = entry.bearer_token_env_var || names.some((name) => /auth|key|token|secret/i.test(name));
  return isLocal || hasSecret ? undefined : "it is given no key, so it may sign in with OAuth";
}
