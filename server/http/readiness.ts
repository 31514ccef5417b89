import { setTimeout } from "node:timers/promises";
import type { Handler } from "hono";
import type { Services } from "@/lib/services/shared/context";
import { whyNotReady } from "@/lib/services/upkeep/readiness";
import { errorResponse } from "@/server/api/shared/errors";

const ANSWER_WITHIN_MS = 2000;
const CHECK_GAP_MS = 100;

/** Anyone may ask, so requests share their checks: one runs at a time, and each request gets one that began after it. */
export function serveReadiness(services: Services): Handler {
  let rested: Promise<unknown> = Promise.resolve();
  let next: Promise<string | null> | undefined;

  function check(): Promise<string | null> {
    if (next) return next;
    next = rested.then(() => {
      next = undefined;
      return whyNotReady(services);
    });
    rested = next.then(() => setTimeout(CHECK_GAP_MS, null, { ref: false }));
    return next;
  }

  return async (c) => {
    const tooLate = setTimeout(ANSWER_WITHIN_MS, "The database has not committed a write within 2 s.", { ref: false });
    const why = await Promise.race([check(), tooLate]);
    return why === null ? c.json({ status: "ok" }) : errorResponse(503, "unavailable", why);
  };
}
