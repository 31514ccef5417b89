import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { waitFor } from "./wait";

export type Outside = Awaited<ReturnType<typeof startOutside>>;

/**
 * An HTTP server that stands for the systems that agents call. Tests count effects here, never in Pausepoint's own
 * tables, and set an agent's pace by when they let a request be answered. It also has one lock, for tests of leases.
 */
export async function startOutside() {
  const hits: { name: string; key: string | null }[] = [];
  const stalls = new Map<string, Promise<void>>();
  const resets = new Set<string>();
  const errors = new Set<string>();
  const lock = { holder: "", expiresAt: 0, token: 0 };
  const isLocked = () => lock.expiresAt > Date.now();

  function changeLock(action: string, holder: string, ttlMs: number) {
    const isHolder = isLocked() && lock.holder === holder;
    if (action === "release" && isHolder) lock.expiresAt = 0;
    if (action === "release" || !(isHolder || (action === "acquire" && !isLocked()))) return null;
    Object.assign(lock, { holder, expiresAt: Date.now() + ttlMs, token: lock.token + Number(!isHolder) });
    return lock.token;
  }

  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url as string, "http://outside");
    const [, route, name = ""] = pathname.split("/").map(decodeURIComponent);
    const key = searchParams.get("key");
    if (route === "seen") {
      response.statusCode = errors.has("seen") ? 500 : 200;
      return response.end(JSON.stringify(hits.some((hit) => hit.name === name && hit.key === key)));
    }
    hits.push({ name, key });
    await stalls.get(name);
    if (resets.delete(name)) return request.socket.destroy();
    response.statusCode = errors.has(name) ? 500 : 200;
    response.end(
      JSON.stringify(
        route === "lock" ? changeLock(name, key as string, Number(searchParams.get("ttlMs"))) : `${name} done`,
      ),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const count = (name: string) => hits.filter((hit) => hit.name === name).length;
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    count,
    names: () => hits.map(({ name }) => name),
    keys: (name: string) => hits.filter((hit) => hit.name === name).map(({ key }) => key),
    reached: (name: string, times = 1) => waitFor(`${name} to arrive ${times} times`, () => count(name) >= times),
    /** Requests of this name are accepted and counted, but not answered until the returned function is called. */
    stall(name: string) {
      let answer = () => {};
      stalls.set(
        name,
        new Promise((resolve) => {
          answer = resolve;
        }),
      );
      return answer;
    },
    /** The next request of this name is accepted, and then its socket is reset. */
    resetOnce: (name: string) => void resets.add(name),
    /** Requests of this name get a 500 until the returned function is called. */
    fail(name: string) {
      errors.add(name);
      return () => void errors.delete(name);
    },
    isLocked,
    /** Brings the lock's expiry this much nearer. */
    advanceClock(ms: number) {
      lock.expiresAt -= ms;
    },
    /** Lets the lock lapse and gives it to somebody else, until the returned function is called. */
    stealLock() {
      Object.assign(lock, { holder: "somebody else", expiresAt: Number.POSITIVE_INFINITY });
      return () => void Object.assign(lock, { expiresAt: 0 });
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
