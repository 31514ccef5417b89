import { harmless } from "@/attach/files/diff";
import type { Target } from "@/sdk/src/http/target";
import { isTransient, Transport } from "@/sdk/src/http/transport";
import { messageOf } from "@/sdk/src/support/text";

const ANSWER_MS = 5000;

/**
 * Tells someone who has just attached these agents if their tools are going to be refused. A server that is away is only
 * a warning, since a machine may be set up before it is on the network.
 */
export async function tryOutCredentials(target: Target, agents: Iterable<string>): Promise<void> {
  const transport = new Transport(target);
  try {
    for (const agent of new Set(agents))
      await transport.json({
        method: "GET",
        path: `/agents/${encodeURIComponent(agent)}/attach`,
        timeoutMs: ANSWER_MS,
      });
  } catch (error) {
    const why = harmless(messageOf(error));
    if (isTransient(error)) {
      console.error(`The token could not be tried, and writes are refused until the server answers. ${why}`);
      return;
    }
    console.error(`NOT WORKING: every write will be refused. ${why}`);
    console.error("Run this command again with the right token, server or --agent.");
    process.exitCode = 1;
  } finally {
    transport.close();
  }
}
