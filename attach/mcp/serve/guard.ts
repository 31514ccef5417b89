/** Who may speak to the listener. */
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { localhostAllowedHostnames, validateHostHeader } from "@modelcontextprotocol/server";

export interface ListenOptions {
  host: string;
  port: number;
  token: string | undefined;
  allowedOrigins: string[];
  allowedHosts: string[];
}

export class HttpRefusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}

/** A page that points its own name at this machine sends that name as Host, and a page elsewhere sends its Origin. */
export function checkSource({ headers }: IncomingMessage, options: ListenOptions): void {
  const { ok, hostname = "" } = validateHostHeader(headers.host, [
    ...localhostAllowedHostnames(),
    options.host,
    ...options.allowedHosts,
  ]);
  const isAddress = !isLoopback(options.host) && isIP(hostname.replace(/^\[|\]$/g, "")) !== 0;
  if (!ok && !isAddress) throw new HttpRefusal(403, "This Host is not allowed. See --allow-host.");
  if (headers.origin !== undefined && !options.allowedOrigins.includes(headers.origin))
    throw new HttpRefusal(403, "This Origin is not allowed. See --allow-origin.");
}

/** Hashes have one length, so the comparison does not give away the token's. */
const hashOf = (text: string): Buffer => createHash("sha256").update(text).digest();

export function checkToken({ headers }: IncomingMessage, { token }: ListenOptions): void {
  if (token === undefined) return;
  const given = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  if (!timingSafeEqual(hashOf(given), hashOf(token)))
    throw new HttpRefusal(401, "Send the gateway's token, as Authorization: Bearer TOKEN.");
}
