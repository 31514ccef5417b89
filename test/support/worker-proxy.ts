import { once } from "node:events";
import { createServer, request as forward, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";

export interface Exchange {
  path: string;
  request: string;
  status: number;
  answer: string;
}

/** Sees what passes, and gives what the worker gets in its place. */
export interface Tap {
  answer(exchange: Exchange): Promise<Pick<Exchange, "status" | "answer">>;
  streamOpened(path: string): void;
  /** The line includes its end. */
  streamLine(line: string): string;
}

/** An HTTP proxy between a worker and the server. It drops, repeats or delays requests, as `faults` says. */
export async function startProxy(target: string, tap?: Tap) {
  const faults = { streamsCut: false, repeatsBatches: false, dropsEveryOtherAnswer: false, dropsNext: [] as RegExp[] };
  const streams = new Set<ServerResponse>();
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
    if (tap) delete request.headers["accept-encoding"];
    const send = () =>
      new Promise<IncomingMessage>((resolve, reject) => {
        forward(`${target}${request.url}`, { method: request.method, headers: request.headers }, resolve)
          .on("error", reject)
          .end(body);
      });
    try {
      if (isStream && faults.streamsCut) throw new Error("cut");
      if (faults.dropsNext[0]?.test(`${request.method} ${request.url}`)) throw new Error(`${faults.dropsNext.shift()}`);
      if (isBatch && faults.repeatsBatches) await (await send()).toArray();
      const answer = await send();
      response.on("close", () => answer.destroy());
      if (isBatch && faults.dropsEveryOtherAnswer && batches++ % 2 === 0) throw new Error("dropped");
      if (isStream) streams.add(response);
      if (tap) return await passThrough(tap, request.url as string, body, answer, response);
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
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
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

async function passThrough(tap: Tap, path: string, body: Buffer, answer: IncomingMessage, response: ServerResponse) {
  const status = answer.statusCode as number;
  const { "content-length": _, ...headers } = answer.headers;
  if (headers["content-type"]?.startsWith("text/event-stream")) {
    response.writeHead(status, headers).flushHeaders();
    tap.streamOpened(path);
    for await (const line of createInterface({ input: answer })) response.write(tap.streamLine(`${line}\n`));
    response.end();
    return;
  }
  const text = Buffer.concat(await answer.toArray()).toString();
  const passed = await tap.answer({ path, request: body.toString(), status, answer: text });
  response.writeHead(passed.status, headers).end(passed.answer);
}
