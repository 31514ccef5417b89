import { once } from "node:events";
import { createServer, request as forward } from "node:http";

/** An HTTP proxy between a worker and the server. It drops, repeats or delays requests, as `faults` says. */
export async function startProxy(target: string) {
  const faults = { streamsCut: false, repeatsBatches: false, dropsEveryOtherAnswer: false, dropsNext: [] };
  const streams = new Set<import("node:http").ServerResponse>();
  let batches = 0;
  let beforeAdmission: (() => unknown) | undefined;

  function takeHook() {
    const hook = beforeAdmission;
    beforeAdmission = undefined;
    return hook;
  }

  const server = createServer(async (request, response) => {
    const isStream = request.url?.includes("/stream");
    const isBatch = request.url?.endsWith("/batch");
    const body = Buffer.concat(await request.toArray());
    const send = () =>
      new Promise<import("node:http").IncomingMessage>((resolve, reject) => {
        forward(`${target}${request.url}`, { method: request.method, headers: request.headers }, resolve)
          .on("error", reject)
          .end(body);
      });
    try {
      if (isStream && faults.streamsCut) throw new Error("cut");
      if (faults.dropsNext[0]?.test(`${request.method} ${request.url}`)) throw new Error(faults.dropsNext.shift());
      if (isBatch && faults.repeatsBatches) await (await send()).toArray();
      const answer = await send();
      response.on("close", () => answer.destroy());
      if (isBatch && faults.dropsEveryOtherAnswer && batches++ % 2 === 0) throw new Error("dropped");
      if (isStream) streams.add(response);
      if (isBatch && beforeAdmission) {
        const answers = Buffer.concat(await answer.toArray());
        if (answers.includes('"admitted"')) await takeHook()?.();
        return response.writeHead(answer.statusCode as number, answer.headers).end(answers);
      }
      answer.pipe(response.writeHead(answer.statusCode as number, answer.headers));
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    faults,
    /** The next admission goes on to the worker only once `act` has ended. Resolves then. */
    atAdmission: (act: () => unknown) =>
      new Promise((resolve) => {
        beforeAdmission = async () => resolve(await act());
      }),
    cutStreams() {
      faults.streamsCut = true;
      for (const stream of streams) stream.destroy();
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
