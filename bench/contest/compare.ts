import { installIfStale } from "@/scripts/install.js";
import type { DatabaseKind } from "@/test/support/database";
import type { Contender, Fleet, Peers, Surroundings } from "./contender";
import { type Ledger, startLedger } from "./ledger";
import { pausepointOn } from "./pausepoint";

export type Named<Result> = Result & { name: string };

export interface Comparison<Result> {
  ours: Named<Result>;
  /** The peers need PostgreSQL, so there are none beside the embedded database. */
  dbos?: Named<Result>;
  langGraph?: Named<Result>;
  all: Named<Result>[];
}

async function loadPeers(): Promise<Peers> {
  installIfStale("bench");
  // A computed address keeps the peers out of the root's type check, which must pass without their packages.
  return import(new URL("../peers/index.ts", import.meta.url).href);
}

/** Puts each system through the same trial, one after another. */
export async function compare<Result>(
  database: DatabaseKind,
  trial: (contender: Contender) => Promise<Result>,
): Promise<Comparison<Result>> {
  const measure = async (contender: Contender) => ({ ...(await trial(contender)), name: contender.name });
  const ours = await measure(pausepointOn(database));
  if (database === "embedded") return { ours, all: [ours] };
  const peers = await loadPeers();
  const dbos = await measure(peers.dbos);
  const langGraph = await measure(peers.langGraph);
  return { ours, dbos, langGraph, all: [ours, dbos, langGraph] };
}

export async function withLedger<Result>(
  contender: Contender,
  use: (fleet: Fleet, ledger: Ledger) => Promise<Result>,
  route: Surroundings["route"] = async (url) => url,
): Promise<Result> {
  const ledger = await startLedger();
  try {
    return await contender.withFleet({ ledgerUrl: ledger.url, route }, (fleet) => use(fleet, ledger));
  } finally {
    ledger.close();
  }
}
