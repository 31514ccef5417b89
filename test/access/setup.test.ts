import { afterAll, beforeAll, expect, test } from "vitest";
import type { Database } from "@/db/database";
import { users } from "@/db/schema";
import { createAdmin, isSetupTokenGood, issueSetupToken } from "@/lib/services/access/auth/setup";
import { advanceClock } from "@/test/support/clock";
import { createDatabase, servicesOn } from "@/test/support/database";
import { admin } from "@/test/support/sign-in";

let db: Database;
beforeAll(async () => {
  db = await (await createDatabase()).open();
});
afterAll(() => db.close());

test("a wrong or expired link creates nobody", async () => {
  const services = servicesOn(db);
  const expired = await issueSetupToken(services);
  await advanceClock(db, "1 day 1 second");
  for (const token of [expired, "wrong", ""]) {
    await expect(createAdmin(services, { ...admin, token })).rejects.toMatchObject({ code: "forbidden" });
  }
});

test("bad input names its field and leaves the link good", async () => {
  const services = servicesOn(db);
  const token = await issueSetupToken(services);
  await expect(createAdmin(services, { ...admin, token, password: "short" })).rejects.toThrow(/^password:/);
  expect(await isSetupTokenGood(services, token)).toBe(true);
});

test("two replicas' links, each used twice at once, create one admin", async () => {
  const services = servicesOn(db);
  const links = [await issueSetupToken(services), await issueSetupToken(services)];
  const attempts = await Promise.allSettled(
    [...links, ...links].map((token, n) => createAdmin(services, { ...admin, email: `admin${n}@example.com`, token })),
  );
  expect(attempts.flatMap((attempt) => attempt.reason?.code ?? [])).toEqual(["forbidden", "forbidden", "forbidden"]);
  expect(await db.orm.select({ role: users.role }).from(users)).toEqual([{ role: "admin" }]);
  expect(await issueSetupToken(services)).toBeUndefined();
});
