import { fieldsOf } from "./messages";

const CODES: unknown[] = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

/** Whether a request failed before it had a connection, so that it cannot have arrived. */
export function neverConnected(error: unknown): boolean {
  return CODES.includes(fieldsOf(fieldsOf(error).cause).code);
}
