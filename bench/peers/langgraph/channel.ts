import pg from "pg";
import type { Workload } from "@/bench/contest/workload";

/** LangGraph drains only from inside its process, so the operator reaches the worker through NOTIFY. */
interface Messages {
  commands: { type: "start"; runs: number; workload: Workload } | { type: "drain" } | { type: "resume" };
  /** Every invocation has drained or completed. */
  reports: "idle";
}

export interface Channel {
  send<Name extends keyof Messages>(name: Name, message: Messages[Name]): Promise<void>;
  close(): Promise<void>;
}

export async function openChannel<Name extends keyof Messages>(
  url: string,
  listenTo: Name,
  receive: (message: Messages[Name]) => void,
): Promise<Channel> {
  const client = new pg.Client(url);
  await client.connect();
  client.on("notification", ({ payload }) => receive(JSON.parse(payload as string)));
  await client.query(`listen ${listenTo}`);
  return {
    send: async (name, message) =>
      void (await client.query("select pg_notify($1, $2)", [name, JSON.stringify(message)])),
    close: () => client.end(),
  };
}
