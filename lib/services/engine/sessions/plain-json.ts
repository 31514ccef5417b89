import { ServiceError } from "@/lib/services/shared/errors";
import { type Encoded, encode, isEncodingError } from "@/sdk/src/protocol";

/**
 * An attached agent knows nothing of the stored encoding. So its JSON is taken as it is, and a field of a tool's that
 * looks like one of the encoding's tags stays a field.
 */
export function encodePlainJson(field: string, json: unknown, maxBytes?: number): Encoded {
  try {
    return encode(json, { path: field, maxBytes });
  } catch (error) {
    if (!isEncodingError(error)) throw error;
    throw new ServiceError(error.code === "too_large" ? "too_large" : "invalid_input", error.message);
  }
}
