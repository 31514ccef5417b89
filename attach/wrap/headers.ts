/**
 * A URL server's headers reach the gateway in its environment, since anyone on the machine can read a command's
 * arguments. Clients fill in variables such as `${env:KEY}` there just as they do in a header.
 */
import type { JsonObject } from "@/attach/files/json";
import type { ClientName } from "./clients";

export type Flag = [name: string, value?: string];

/** The gateway's flags, and the server's settings that go with them. */
interface Headers {
  flags: Flag[];
  settings: JsonObject;
}

type Table = Record<string, string>;

const PREFIX = "MCP_HEADER_";

/** Leaves out the tables and lists that are empty. */
function filled(settings: Record<string, object>): JsonObject {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => Object.keys(value).length > 0));
}

export function headersAsFlags(entry: JsonObject): Headers {
  const { headers, http_headers, env_http_headers, bearer_token_env_var: bearer, ...settings } = entry;
  const env = { ...(settings.env as Table) };
  const flags: Flag[] = [];
  for (const [name, value] of Object.entries({ ...(headers as Table), ...(http_headers as Table) })) {
    let variable = PREFIX + name.toUpperCase().replace(/\W/g, "_");
    while (variable in env) variable += "_";
    env[variable] = value;
    flags.push(["--header-env", `${name}=${variable}`]);
  }
  // Codex names variables of its own environment, and passes a command only those that `env_vars` lists.
  const inherited = Object.entries((env_http_headers ?? {}) as Table);
  for (const [name, variable] of inherited) flags.push(["--header-env", `${name}=${variable}`]);
  if (bearer) flags.push(["--bearer-env", String(bearer)]);
  const env_vars = [...inherited.map(([, variable]) => variable), ...(bearer ? [bearer] : [])];
  return { flags, settings: { ...settings, ...filled({ env, env_vars }) } };
}

export function headersFromFlags({ flags, settings }: Headers, client: ClientName | undefined): JsonObject {
  const { env: given, env_vars: _inherited, ...rest } = settings;
  const env = { ...(given as Table) };
  const headers: Table = {};
  const env_http_headers: Table = {};
  for (const [flag, value = ""] of flags) {
    if (flag === "--bearer-env") rest.bearer_token_env_var = value;
    if (flag !== "--header-env") continue;
    const [name = "", variable = ""] = value.split("=");
    if (env[variable] === undefined) env_http_headers[name] = variable;
    else headers[name] = env[variable];
    delete env[variable];
  }
  return { ...rest, ...filled({ [client === "codex" ? "http_headers" : "headers"]: headers, env_http_headers, env }) };
}
