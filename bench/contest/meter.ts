import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { pipeline } from "node:stream";

export interface Meter {
  /** Gives the address at which a worker reaches `url` through the meter. */
  route(url: string): Promise<string>;
  sentBytes(): number;
  close(): void;
}

/** Counts every byte that a worker sends, whatever its protocol. */
export function createMeter(): Meter {
  let sentBytes = 0;
  let target: URL;
  const server = createServer({ noDelay: true }, (worker) => {
    const upstream = connect({ host: target.hostname, port: Number(target.port), noDelay: true });
    pipeline(worker, upstream, worker, () => {});
    worker.on("data", ({ length }) => {
      sentBytes += length;
    });
  });
  return {
    async route(url) {
      target = new URL(url);
      await once(server.listen(0, "127.0.0.1"), "listening");
      return url.replace(`:${target.port}`, `:${(server.address() as AddressInfo).port}`);
    },
    sentBytes: () => sentBytes,
    close: () => void server.close(),
  };
}
