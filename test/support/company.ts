import { randomUUID } from "node:crypto";
import { afterAll } from "vitest";
import { systemActor } from "@/lib/domain/shared/actors";
import { callerIn } from "@/lib/services/shared/authorise";
import { readSettings } from "@/server/shared/settings";
import { startServer } from "@/server/start";
import { apiOf } from "./api";
import { createDatabase } from "./database";
import { admin, cookieOf } from "./sign-in";

/** A server in the test's own process, with these projects beside `default`. It stops when the file's tests end. */
export async function startCompany(...projects: string[]) {
  const token = randomUUID();
  const settings = {
    PORT: "0",
    PAUSEPOINT_LOG_LEVEL: "silent",
    PAUSEPOINT_WORKER_TIMEOUT_MS: "3600000",
    PAUSEPOINT_ADMIN_TOKEN: token,
  };
  const server = await startServer(readSettings({ ...(await createDatabase()).env, ...settings }), {
    dashboard: "none",
  });
  afterAll(() => server.stop());
  const url = server.services.publicUrl;
  const root = apiOf({ url, token });
  for (const name of projects) await root.post("/projects", { name });

  const secretFor = async (fields: object) => (await root.post("/tokens", { name: "test", ...fields })).token;
  return {
    server,
    url,
    token,
    /** An admin of every project, in `default`. */
    root,
    rootIn: (project: string) => apiOf({ url, token }, { "pausepoint-project": project }),
    callerIn: (project: string) => callerIn(server.services, systemActor, project),
    secretFor,
    apiWith: (secret: string) => apiOf({ url, token: secret }),
    /** The API, with a new token that has these fields. */
    holderOf: async (fields: object) => apiOf({ url, token: await secretFor(fields) }),
    /** Someone who has accepted an invitation with these fields, and the headers of their session. */
    async invite(fields: object) {
      const invitation = await root.post("/invitations", { email: `${randomUUID()}@example.com`, ...fields });
      const joined = await fetch(`${url}/api/auth/links/join`, {
        method: "POST",
        headers: { "content-type": "application/json", origin: url },
        body: JSON.stringify({ ...admin, token: new URL(invitation.url).searchParams.get("token") }),
      });
      const { id } = (await root.get("/members")).items.find(({ email }) => email === invitation.email);
      return { id, headers: { authorization: "", cookie: cookieOf(joined), origin: url } };
    },
  };
}
