import { apiOf } from "@/test/support/api";
import { runCli } from "@/test/support/cli";
import { scratchFolder } from "@/test/support/scratch";

export type Demo = Awaited<ReturnType<typeof startDemo>>;

/** `pausepoint demo --faults`, as a user starts it. */
export async function startDemo() {
  const cli = await runCli(["demo", "--faults"], { PORT: "0", PAUSEPOINT_DATA_DIR: scratchFolder() });
  const [, url, token] = await cli.waitForOutput(/PAUSEPOINT_URL=(\S+) PAUSEPOINT_TOKEN=(\S+)\n/);
  const [signInUrl] = await cli.waitForOutput(/\S+\/demo\?token=\S+/);
  const [ledgerUrl] = await cli.waitForOutput(/http\S+\/ledger/);
  return {
    url,
    signInUrl,
    api: apiOf({ url, token }),
    /** What has reached the outside world from one run. */
    postingsOf: async (runId: string) => (await (await fetch(`${ledgerUrl}?runId=${runId}`)).json()).entries,
    /** Its children end with it. */
    async stop() {
      cli.child.kill("SIGKILL");
      await cli.exited;
    },
  };
}
