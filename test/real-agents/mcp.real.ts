import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, test } from "vitest";
import { npmServer, WAIT_TOOL } from "@/test/support/mcp/gateway";
import { startServer, type TestServer } from "@/test/support/server";
import { createLaptop } from "./laptop";

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

test.concurrent.for(["claude-code", "codex"])(
  "%s edits through the gateway, and only reads during a pause",
  async (name, { expect }) => {
    const { wrap, work, mcp, lines, operator, machine } = await createLaptop(name, server);
    const path = join(machine.work, "out");
    writeFileSync(path, "end");
    await wrap(npmServer("filesystem", machine.work), ["--trust-hints"]);
    const edit = mcp("edit_file", { path, edits: [{ oldText: "end", newText: "x\nend" }] });
    let resume: () => Promise<unknown>;
    const { ended } = await work([
      edit,
      async () => {
        resume = await operator.pause();
        await operator.until("paused");
        return edit;
      },
      mcp("read_text_file", { path }),
      () => resume().then(() => mcp(WAIT_TOOL, {})),
      edit,
    ]);
    expect((await ended).told).toEqual(
      ["+x", "is paused, and was not performed", "end", "are not paused", "+x"].map((words) =>
        expect.stringContaining(words),
      ),
    );
    expect(lines("out")).toBe(2);
    await operator.until("completed");
    expect(await operator.statuses()).toEqual(["edit_file succeeded", "edit_file succeeded"]);
  },
);
