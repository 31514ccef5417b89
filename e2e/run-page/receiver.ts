import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** The other system. It counts each POST to `/{runId}/{what}` on arrival, and can keep a request waiting. */
export async function startReceiver() {
  const writes: { runId: string; what: string }[] = [];
  const stalls = new Map<string, Promise<object | undefined>>();
  const server = createServer(async (request, response) => {
    const [, runId = "", what = ""] = request.url?.split("/") ?? [];
    if (request.method === "POST") writes.push({ runId, what });
    response.end(JSON.stringify((await stalls.get(what)) ?? { id: `${what}-receipt` }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    writesOf: (runId: string) => writes.filter((write) => write.runId === runId).map(({ what }) => what),
    /** Requests for `what` wait until the function that this gives is called, and then get its argument. */
    stall(what: string) {
      let answer: (body?: object) => void;
      stalls.set(what, new Promise((resolve) => (answer = resolve)));
      return (body?: object) => {
        stalls.delete(what);
        answer(body);
      };
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
