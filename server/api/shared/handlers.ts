import { Readable } from "node:stream";
import type { Context } from "hono";
import type { AnswerOf, JsonOperationName, OperationName, operations } from "@/lib/contract/operations";
import type { Caller } from "@/lib/services/shared/context";
import type { ApiEnv } from "./env";

/** A service authorises its caller and parses its input itself, because server actions call it too. */
export type Service<Answer> = (caller: Caller, input: unknown) => Promise<Answer>;

export type FileService = Service<string | Uint8Array<ArrayBuffer> | ReadableStream>;

/** Serves a file that a service gives in chunks, reading each only when the one before it has been sent. */
export function streamed(service: (caller: Caller, input: unknown) => AsyncIterable<string>): FileService {
  return async (caller, input) =>
    Readable.toWeb(Readable.from(service(caller, input), { objectMode: false })) as ReadableStream;
}

export type StreamOpener = (c: Context<ApiEnv>, input: unknown) => Response | Promise<Response>;

/** What carries out each operation of the contract. One that is missing, or has the wrong answer, does not compile. */
export type Handlers = {
  [Name in OperationName]: Name extends JsonOperationName
    ? Service<AnswerOf<Name>>
    : (typeof operations)[Name] extends { contentType: "text/event-stream" }
      ? StreamOpener
      : FileService;
};
