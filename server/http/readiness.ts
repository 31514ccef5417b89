import { setTimeout } from "node:timers/promises";
import type { Handler } from "hono";
import type { Services } from "@/lib/services/shared/context";
import { whyNotReady } from "@/lib/services/upkeep/readiness";
import { errorResponse } from "@/server/api/shared/errors";

const ANSWER_WITHIN_MS = 2000;
const CHECK_GAP_MS = 100;

/**
 * `/readyz` needs no sign-in and each check writes to the database, so requests share their checks. Only one check runs
 * at a time, and each request is answered by a check that began after the request arrived.
 */
export function serveReadiness(services: Services): Handler {
  let mayCheckAgain: Promise<unknown> = Promise.resolve();
  let next: Promise<string | null> | undefined;

  function check(): Promise<string | null> {
    if (next) return next;
    next = mayCheckAgain.then(() => {
      next = undefined;
      return whyNotReady(services);
    });
    mayCheckAgain = next.then(() => setTimeout(CHECK_GAP_MS, null, { ref: false }));
    return next;
  }

  return async (c) => {
    const tooLate = setTimeout(ANSWER_WITHIN_MS, "The database has not committed a write within 2 s.", { ref: false });
    const why = await Promise.race([check(), tooLate]);
    return why === null ? c.json({ status: "ok" }) : errorResponse(503, "unavailable", why);
  };
}
