import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { LedgerEntry } from "./workload";

export interface Ledger {
  url: string;
  /** In order of arrival, each with its time on this process's `performance.now()`. */
  entries: (LedgerEntry & { at: number })[];
  /** How many entries are for a run and step that had one already. */
  repeats(): number;
  close(): void;
}

/** Counts effects outside the system that is measured. */
export async function startLedger(): Promise<Ledger> {
  const entries: Ledger["entries"] = [];
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    let body = "";
    request.on("data", (text) => {
      body += text;
    });
    request.on("end", () => {
      entries.push({ ...JSON.parse(body), at: performance.now() });
      response.end();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    entries,
    repeats: () => entries.length - new Set(entries.map(({ run, step }) => `${run} ${step}`)).size,
    close: () => void server.close().closeAllConnections(),
  };
}
