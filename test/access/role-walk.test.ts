import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { type Role, roles } from "@/lib/contract/shared/codes";
import { systemActor } from "@/lib/domain/shared/actors";
import { createToken } from "@/lib/services/access/tokens/create";
import { statusOfError } from "@/lib/services/shared/errors";
import { readSettings } from "@/server/shared/settings";
import { startServer } from "@/server/start";
import { createDatabase } from "@/test/support/database";
import { type Rule, rules } from "./rules";

type Who = Role | "nobody";

const allowed: Record<Rule, Who[]> = {
  anyone: ["nobody", "viewer", "operator", "admin", "worker"],
  signedIn: ["viewer", "operator", "admin", "worker"],
  viewer: ["viewer", "operator", "admin"],
  operator: ["operator", "admin"],
  admin: ["admin"],
  worker: ["admin", "worker"],
};

// Next's only part in an action's check is to hand it the request's headers.
const request = vi.hoisted(() => ({ headers: new Headers() }));
vi.mock("next/headers", () => ({ headers: async () => request.headers }));

const { env } = await createDatabase();
const server = await startServer(readSettings({ ...env, PORT: "0", PAUSEPOINT_LOG_LEVEL: "silent" }), {
  dashboard: "none",
});
afterAll(() => server.stop());

const origin = server.services.publicUrl;
const credentials = new Map<Who, Record<string, string>>([["nobody", {}]]);
for (const role of roles) {
  const input = { name: role, role, ...(role === "worker" && { agents: ["*"] }) };
  const { token } = await createToken({ ...server.services, actor: systemActor }, input);
  credentials.set(role, { authorization: `Bearer ${token}` });
}

/** Each is called with no input, and gives an HTTP status: a role must be checked before the input is. */
type Endpoint = [name: string, call: (headers: Record<string, string>) => Promise<number>];

const routes = server.routes
  // Middleware, and the two catch-alls: the 404 under /api, and the one that serves the pages.
  .filter(({ method, path }) => !(method === "ALL" && path.endsWith("*")))
  .map(({ method, path }): Endpoint => {
    const url = origin + path.replace(/:\w+/g, () => randomUUID());
    return [
      `${method} ${path.replace(/^\/api\/v1/, "")}`,
      async (headers) => {
        const response = await fetch(url, {
          method,
          headers: { ...headers, origin, "content-type": "application/json" },
          body: method === "GET" ? null : "{}",
          redirect: "manual",
        });
        await response.body?.cancel();
        return response.status;
      },
    ];
  });

const sources = ["app", "components", "lib"].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => join(folder, file)),
);

async function endpointsOf(file: string): Promise<Endpoint[]> {
  const exported = Object.entries(await import(/* @vite-ignore */ join(process.cwd(), file)));
  const path = /^app(.*)\/route\.ts$/.exec(file)?.[1]?.replace(/\/\(\w+\)/g, "");
  return exported
    .filter((entry): entry is [string, CallableFunction] => typeof entry[1] === "function")
    .map(([name, handle]) => [
      path ? `${name} ${path}` : name,
      async (headers) => {
        request.headers = new Headers(headers);
        if (path) {
          const response = await handle(new Request(origin + path, { method: name }), { params: Promise.resolve({}) });
          return response.headers.get("location") === "/sign-in" ? 401 : response.status;
        }
        const result = await handle({}, randomUUID());
        return result.ok ? 200 : statusOfError[result.code as keyof typeof statusOfError];
      },
    ]);
}

const nextFiles = sources.filter((file) => /^(lib\/actions\/\w+\.ts|app\/.*\/route\.ts)$/.test(file));
const endpoints = [...routes, ...(await Promise.all(nextFiles.map(endpointsOf))).flat()];

test("no server action hides outside lib/actions", () => {
  const withActions = sources.filter((file) => /^\s*["']use server["']/m.test(readFileSync(file, "utf8")));
  expect(withActions.filter((file) => !nextFiles.includes(file))).toEqual([]);
});

test("every rule is for a route or an action that exists", () => {
  expect(Object.keys(rules).filter((rule) => !endpoints.some(([name]) => name === rule))).toEqual([]);
});

test.each(endpoints)("%s admits the roles of its rule, and no other", async (name, call) => {
  const rule = rules[name];
  if (!rule) throw new Error(`Add a line for "${name}" to test/access/rules.ts`);
  const outcomes: Record<string, unknown> = {};
  const expected: Record<string, unknown> = {};
  for (const [who, headers] of credentials) {
    const status = await call(headers);
    outcomes[who] = status === 401 || status === 403 || !(status < 500) ? status : "admitted";
    expected[who] = allowed[rule].includes(who) ? "admitted" : who === "nobody" ? 401 : 403;
  }
  expect(outcomes).toEqual(expected);
});
