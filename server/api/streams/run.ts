import type { Context } from "hono";
import { z } from "zod";
import { streamOffset } from "@/lib/contract/engine/streams";
import { followRun } from "@/lib/services/engine/streams/follow";
import { parse } from "@/lib/services/shared/parse";
import type { ApiEnv } from "@/server/api/shared/env";
import { openEventStream } from "./event-stream";

const lastEventId = z.object({ "Last-Event-ID": streamOffset.optional() });

/** A browser's `EventSource` connects again to the same address, so `Last-Event-ID` wins over `from`. A 204 stops it. */
export async function streamRun(c: Context<ApiEnv>, input: unknown): Promise<Response> {
  const last = parse(lastEventId, { "Last-Event-ID": c.req.header("Last-Event-ID") })["Last-Event-ID"];
  const wanted = last === undefined ? input : { ...Object(input), from: last + 1 };
  const stream = await followRun(c.var.caller, wanted, () => openEventStream(c));
  return stream?.response ?? c.body(null, 204);
}
