import { ServiceError } from "@/lib/services/errors";
import { type Encoded, encode, fromJson, isEncodingError } from "@/sdk/src/protocol";

/** Checks a value that came over HTTP in the encoding's JSON form, and gives it as it is stored. */
export function encodeField(field: string, json: unknown): Encoded {
  try {
    return encode(json === undefined ? undefined : fromJson(json, { path: field }), { path: field });
  } catch (error) {
    if (!isEncodingError(error)) throw error;
    throw new ServiceError(error.code === "too_large" ? "too_large" : "invalid_input", error.message);
  }
}
