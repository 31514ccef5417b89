import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { sql } from "drizzle-orm";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { queryRows } from "@/db/database";
import { type Role, roles } from "@/lib/contract/shared/codes";
import { startCompany } from "@/test/support/company";
import { endpointsOf, nextFiles, sources } from "./endpoints";
import { furnish, inputFor, MARK } from "./furnished-project";
import { type Rule, rules } from "./rules";

type Who = Role | "serverAdmin" | "nobody";

const admins: Who[] = ["admin", "serverAdmin"];
const allowed: Record<Rule, Who[]> = {
  anyone: ["nobody", "serverAdmin", ...roles],
  signedIn: ["serverAdmin", ...roles],
  viewer: ["viewer", "operator", ...admins],
  viewerOrClient: ["client", "viewer", "operator", ...admins],
  operator: ["operator", ...admins],
  operatorOrClient: ["client", "operator", ...admins],
  admin: admins,
  serverAdmin: ["serverAdmin"],
  worker: ["worker", ...admins],
};

// Next's only part in an action's check is to hand it the request's headers.
const request = vi.hoisted(() => ({ headers: new Headers() }));
vi.mock("next/headers", () => ({ headers: async () => request.headers }));

const company = await startCompany("staging");
const endpoints = await endpointsOf(company.server, request);
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

const ofStaging = new Map<Who, Record<string, string>>();
for (const role of roles) {
  const agents = role === "worker" || role === "client" ? ["*"] : undefined;
  ofStaging.set(role, bearer(await company.secretFor({ role, agents, project: "staging" })));
}

function ruleOf(name: string): Rule {
  const rule = rules[name];
  if (!rule) throw new Error(`Add a line for "${name}" to test/access/rules.ts`);
  return rule;
}

test("no server action hides outside lib/actions", () => {
  const withActions = sources.filter((file) => /^\s*["']use server["']/m.test(readFileSync(file, "utf8")));
  expect(withActions.filter((file) => !nextFiles.includes(file))).toEqual([]);
});

test("every rule is for a route or an action that exists", () => {
  expect(Object.keys(rules).filter((rule) => !endpoints.some(({ name }) => name === rule))).toEqual([]);
});

// Each is called with no input: a role must be checked before the input is.
test.each(endpoints)("$name admits the roles of its rule, and no other", async ({ name, call }) => {
  const outcomes: Record<string, unknown> = {};
  const expected: Record<string, unknown> = {};
  const credentials: [Who, Record<string, string>][] = [
    ["nobody", {}],
    ["serverAdmin", bearer(company.token)],
    ...ofStaging,
  ];
  for (const [who, headers] of credentials) {
    const { status } = await call(headers);
    outcomes[who] = status === 401 || status === 403 || !(status < 500) ? status : "admitted";
    expected[who] = allowed[ruleOf(name)].includes(who) ? "admitted" : who === "nobody" ? 401 : 403;
  }
  expect(outcomes).toEqual(expected);
});

describe("from staging, with the real ids of default", () => {
  // A statement that lost its project would reach the tables of this one.
  const project = "default";
  // Reads come first, while no id of the other project can have got into staging's own records by being sent to it.
  const guarded = endpoints
    .filter(({ name }) => rules[name] !== "anyone")
    .toSorted((a, b) => Number(b.name.startsWith("GET")) - Number(a.name.startsWith("GET")));
  let real: Record<string, string>;
  let missing: Record<string, string>;
  let before: unknown;

  const inputOf = ({ operation }, ids) => (operation ? inputFor(operation, ids) : {});
  const takesIds = (endpoint) => Object.values(real).some((id) => JSON.stringify(inputOf(endpoint, real)).includes(id));
  const withoutIdsAndFigures = (answer) => JSON.stringify(answer).replace(/[0-9a-f-]{8,}|\d+/g, "#");
  /** The rows that only a command changes. Jobs go on adding to the others. */
  async function recordOf() {
    const tables = [
      "events where actor is not null",
      "review_notes",
      "review_actions",
      "reviews",
      "drill_schedules",
      "alert_destinations",
      "failed_resumes",
      "messages",
      "kills",
      "rules",
      "prices",
      "agents",
    ];
    const { orm } = (await company.callerIn(project)).db;
    return Promise.all(tables.map((table) => queryRows(orm, sql.raw(`select * from ${table} order by 1`))));
  }

  beforeAll(async () => {
    real = await furnish(company, project);
    missing = Object.fromEntries(Object.keys(real).map((name) => [name, randomUUID()]));
    before = await recordOf();
  });

  test.each(guarded)("$name shows nothing of it, and answers as for ids that do not exist", async (endpoint) => {
    const { name, call } = endpoint;
    for (const [who, headers] of ofStaging) {
      if (!allowed[ruleOf(name)].includes(who) && who !== "admin") continue;
      const input = inputOf(endpoint, real);
      const answer = await call(headers, input);
      expect(answer.status).toBeLessThan(500);
      expect(answer.text).not.toContain(MARK);
      const unsent = Object.values(real).filter((id) => !JSON.stringify(input).includes(id));
      expect(unsent.filter((id) => answer.text.includes(id))).toEqual([]);
      if (!takesIds(endpoint)) continue;
      const twin = await call(headers, inputOf(endpoint, missing));
      expect([who, answer.status, withoutIdsAndFigures(answer)]).toEqual([
        who,
        twin.status,
        withoutIdsAndFigures(twin),
      ]);
    }
    expect((await call({ ...ofStaging.get("admin"), "pausepoint-project": project })).status).toBe(404);
  });

  test("nothing in it has changed", async () => {
    expect(await recordOf()).toEqual(before);
  });

  // Without this, the walk would also pass with ids or inputs that are no good anywhere.
  test("the same requests, made in that project, find what they name", async () => {
    const headers = { ...bearer(company.token), "pausepoint-project": project };
    const removes = ({ operation }) =>
      Number(/^(leave|remove|delete|revoke|kill|erase|release|resume)/.test(operation));
    const routes = guarded.filter((endpoint) => endpoint.name.includes("/:") && takesIds(endpoint));
    const lost = [];
    for (const endpoint of routes.toSorted((a, b) => removes(a) - removes(b))) {
      const { status, text } = await endpoint.call(headers, inputOf(endpoint, real));
      if (status === 404 || status === 400) lost.push(`${endpoint.name}: ${text}`);
    }
    expect(lost).toEqual([]);
  });
});
