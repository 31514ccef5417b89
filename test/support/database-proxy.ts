import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export interface DatabaseProxy {
  /** The database's URL, through the proxy. */
  url: string;
  /**
   * The connections that are open stop passing anything, as when a firewall forgets them. Neither end learns that the
   * other has closed, so PostgreSQL keeps their backends and their locks. New connections work.
   */
  silence(): void;
  /**
   * Silences every open connection just before (or just after) the next bytes that match reach the database. A list
   * must match in turn, on one connection.
   */
  silenceAt(sent: RegExp | RegExp[], when?: "before" | "after"): Promise<void>;
  /** Cuts every open connection instead of passing on the next bytes that match. */
  cutAt(sent: RegExp): void;
  /** Silences the open connections, and new ones too until the returned function is called. */
  blackHole(): () => void;
  /** New connections go to this URL's host and port. The open ones are cut, unless `keepOpen`. */
  pointAt(url: string, options?: { keepOpen?: boolean }): void;
  close(): void;
}

interface Link {
  sockets: Socket[];
  isSilent: boolean;
  /** How many of the patterns given to `silenceAt` or `cutAt` this connection has sent so far. */
  matched: number;
}

/** A TCP proxy in front of a database, which can imitate the failures of a network. */
export async function startDatabaseProxy(databaseUrl: string): Promise<DatabaseProxy> {
  let target = new URL(databaseUrl);
  let swallowsNew = false;
  let trap: { sent: RegExp[]; when: "before" | "after"; onSprung(): void } | undefined;
  const links = new Set<Link>();

  function silence(): void {
    for (const link of links) link.isSilent = true;
  }

  function setTrap(next: typeof trap): void {
    for (const link of links) link.matched = 0;
    trap = next;
  }

  function cut(link: Link): void {
    for (const socket of link.sockets) socket.destroy();
    links.delete(link);
  }

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const database = connect({ host: target.hostname, port: Number(target.port), noDelay: true, allowHalfOpen: true });
    const link: Link = { sockets: [client, database], isSilent: swallowsNew, matched: 0 };
    links.add(link);
    client.on("data", (bytes) => {
      if (link.isSilent) return;
      if (trap?.sent[link.matched]?.test(bytes.toString("latin1"))) link.matched++;
      const sprung = trap?.sent.length === link.matched ? trap : undefined;
      if (sprung?.when !== "before") database.write(bytes);
      if (!sprung) return;
      trap = undefined;
      silence();
      sprung.onSprung();
    });
    database.on("data", (bytes) => link.isSilent || client.write(bytes));
    for (const [from, to] of [link.sockets, link.sockets.toReversed()] as [Socket, Socket][]) {
      from.on("end", () => link.isSilent || to.end());
      from.on("error", () => link.isSilent || cut(link));
      from.on("close", () => to.closed && links.delete(link));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const url = new URL(databaseUrl);
  url.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: url.href,
    silence,
    silenceAt: (sent, when = "after") => new Promise((onSprung) => setTrap({ sent: [sent].flat(), when, onSprung })),
    cutAt: (sent) => setTrap({ sent: [sent], when: "before", onSprung: () => links.forEach(cut) }),
    blackHole() {
      silence();
      swallowsNew = true;
      return () => {
        swallowsNew = false;
      };
    },
    pointAt(next, { keepOpen = false } = {}) {
      target = new URL(next);
      if (!keepOpen) for (const link of links) cut(link);
    },
    close() {
      server.close();
      for (const link of links) cut(link);
    },
  };
}
