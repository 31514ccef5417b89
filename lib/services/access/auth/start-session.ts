import type { BetterAuthPlugin } from "better-auth";
import { createAuthEndpoint } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { z } from "zod";

/** Gives `auth.api.startSession`, for someone whom single sign-on has admitted. It has no route. */
export const startSessionPlugin = {
  id: "start-session",
  endpoints: {
    startSession: createAuthEndpoint.serverOnly(
      { method: "POST", body: z.object({ userId: z.string() }) },
      async (ctx) => {
        const { internalAdapter } = ctx.context;
        const user = await internalAdapter.findUserById(ctx.body.userId);
        if (!user) throw new Error("The member was removed while signing in");
        await setSessionCookie(ctx, { user, session: await internalAdapter.createSession(user.id) });
        return {};
      },
    ),
  },
} satisfies BetterAuthPlugin;
