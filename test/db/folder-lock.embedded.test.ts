import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { lockFolder } from "@/db/drivers/embedded/folder-lock";
import { runCli } from "@/test/support/cli";
import { scratchFolder } from "@/test/support/scratch";
import { startServer } from "@/test/support/server";

test("a folder has one owner, even a frozen one; a killed owner frees it and loses no commit", async () => {
  const server = await startServer({ database: "embedded" });
  onTestFinished(() => server.kill());
  const folder = server.database.env.PAUSEPOINT_DATA_DIR as string;
  const headers = { authorization: `Bearer ${server.token}`, "content-type": "application/json" };
  await fetch(`${server.url}/api/v1/tokens`, { method: "POST", headers, body: '{"name":"Kept","role":"viewer"}' });

  process.kill(server.pid, "SIGSTOP");
  const second = await runCli(["serve"], { ...server.database.env, PORT: "0" });
  expect(await second.exited).toBe(1);
  expect(second.output()).toBe(
    `The data folder ${folder} is in use by another Pausepoint. Stop that one, or set PAUSEPOINT_DATA_DIR to another folder.\n`,
  );

  await server.kill();
  const claims = await Promise.allSettled([lockFolder(folder), lockFolder(folder), lockFolder(folder)]);
  const winners = claims.filter((claim) => claim.status === "fulfilled");
  expect(winners).toHaveLength(1);
  await winners[0].value();
  expect(await server.database.sql("select name from tokens")).toEqual([{ name: "Kept" }]);
});

test("folders whose paths are too long for a socket are told apart", async () => {
  const parent = join(scratchFolder(), "long".repeat(40));
  const [first, second] = [join(parent, "a"), join(parent, "b")];
  for (const folder of [first, second]) mkdirSync(folder, { recursive: true });
  const unlockFirst = await lockFolder(first);
  onTestFinished(await lockFolder(second));
  await expect(lockFolder(first)).rejects.toThrow("is in use");
  await unlockFirst();
  onTestFinished(await lockFolder(first));
});
