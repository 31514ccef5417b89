import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Handler } from "hono";
import { ARRIVAL_HEADER } from "@/lib/services/runtime";
import { ServiceError } from "@/lib/services/shared/errors";
import { authenticateRequest } from "@/server/api/shared/orders";
import { requireOwnOrigin } from "@/server/api/shared/origin";
import type { ServerContext } from "@/server/shared/context";
import type { Dashboard } from "./dashboard";
import { allowOwnContent } from "./security-headers";

const publicPaths = /^\/(sign-in|setup|join|reset-password|favicon\.ico|icon\.svg|_next\/static\/.+)$/;

/**
 * Checks the origin and the sign-in, and hands the request to Next. Pages and server actions check the sign-in again,
 * because any action can be posted to a page that needs no sign-in.
 */
export function servePages(server: ServerContext, dashboard: Dashboard): Handler<{ Bindings: HttpBindings }> {
  return async (c) => {
    const { incoming, outgoing } = c.env;
    incoming.headers[ARRIVAL_HEADER] = String(performance.now());
    const { pathname, search } = new URL(c.req.url);
    const origin = c.req.header("origin");
    requireOwnOrigin(server.origins, c.req.method, origin);

    if (!publicPaths.test(pathname) && !(await authenticateRequest(server, c.req))) {
      if (c.req.method === "POST") throw new ServiceError("unauthenticated", "Your session has ended. Sign in again.");
      return c.redirect(`/sign-in?next=${encodeURIComponent(pathname + search)}`);
    }

    // Next must be given the normalised path that was checked above, or it might read the raw one as a different page.
    incoming.url = pathname + search;
    // Next compares an action's Origin with this header, which a proxy may not send. The Origin is checked above.
    if (c.req.method === "POST" && origin) incoming.headers["x-forwarded-host"] = new URL(origin).host;
    allowOwnContent(incoming, outgoing, process.env.NODE_ENV === "development");
    await dashboard.handle(incoming, outgoing);
    return RESPONSE_ALREADY_SENT;
  };
}
