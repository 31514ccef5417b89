/** Which server the gateway and the hooks ask, and with what token. A hook loads this for every tool call. */
import { readFileSync } from "node:fs";
import { resolveTarget, type ServerOptions, type Target } from "@/sdk/src/http/target";
import { DEFAULT_PROJECT } from "@/sdk/src/protocol/project";
import { PausepointError } from "@/sdk/src/support/errors";

export interface CredentialsOptions {
  credentials?: string;
}

export function hasCredentials({ credentials }: CredentialsOptions): boolean {
  return credentials !== undefined || Boolean(process.env.PAUSEPOINT_TOKEN?.trim());
}

export function noToken(): PausepointError {
  return new PausepointError(
    "invalid_argument",
    "No token. Make one on the dashboard's Connect page, then set PAUSEPOINT_TOKEN or pass --credentials.",
  );
}

/** A file stands alone: the environment may belong to another server, so it fills no gap. */
export function resolveGateTarget({ credentials }: CredentialsOptions): Target {
  if (credentials === undefined) {
    if (!hasCredentials({})) throw noToken();
    return resolveTarget({});
  }
  const { url, token, project } = readCredentials(credentials);
  const target = resolveTarget({ url, token, project: project ?? DEFAULT_PROJECT });
  return project === undefined ? { url: target.url, token: target.token } : target;
}

function readCredentials(path: string): ServerOptions {
  let problem = 'it must be JSON with a "url" and a "token"';
  try {
    // TextDecoder drops the byte order mark that some editors add.
    const { url, token, project } = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    if (typeof url === "string" && typeof token === "string") return { url, token, project };
  } catch (error) {
    // The parser's own message would quote the token.
    if (error instanceof Error && "code" in error) problem = error.message;
  }
  throw new PausepointError("invalid_argument", `Cannot use the credentials in ${path}: ${problem}`);
}
