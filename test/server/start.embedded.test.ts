import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runCli } from "@/test/support/cli";
import { freePort, scratchFolder } from "@/test/support/scratch";

async function refusal(env: Record<string, string>) {
  const serve = await runCli(["serve"], { PORT: "0", PAUSEPOINT_DATA_DIR: scratchFolder(), ...env });
  expect(await serve.exited).toBe(1);
  return serve.output();
}

test("a bad setting gets one line", async () => {
  expect(await refusal({ PORT: "eighty" })).toBe("PORT must be a whole number from 0 to 65535.\n");
});

test("a busy port gets one line", async () => {
  const other = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void other.close());
  await once(other, "listening");
  const { port } = other.address();
  expect(await refusal({ PORT: String(port) })).toBe(
    `Port ${port} is already in use. Stop the program that has it, or set PORT to another port.\n`,
  );
});

test("an unreachable database gets one line, without its password", async () => {
  const place = `127.0.0.1:${await freePort()}/pausepoint`;
  expect(await refusal({ DATABASE_URL: `postgres://user:hunter2@${place}` })).toBe(
    `Cannot use the database at ${place} (ECONNREFUSED). Check that PostgreSQL is running and that DATABASE_URL is right.\n`,
  );
});

test("a data folder that cannot be made gets one line", async () => {
  const file = join(scratchFolder(), "a-file");
  writeFileSync(file, "");
  expect(await refusal({ PAUSEPOINT_DATA_DIR: file })).toMatch(
    /^Cannot use the data folder .+ Set PAUSEPOINT_DATA_DIR.+\n$/,
  );
});
