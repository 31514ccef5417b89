import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { errorCode } from "@/db/errors";
import { StartError } from "@/lib/start-error";

const requestGraceMs = 1000;

/** Gives the port, which the system chooses when asked for 0. */
export async function listen(http: Server, host: string, port: number): Promise<number> {
  // This is longer than a proxy's usual 60 s. Otherwise we could close a connection just as the proxy reuses it.
  http.keepAliveTimeout = 65_000;
  try {
    await once(http.listen({ host, port, backlog: 4096 }), "listening");
  } catch (error) {
    throw new StartError(
      errorCode(error) === "EADDRINUSE"
        ? `Port ${port} is already in use. Stop the program that has it, or set PORT to another port.`
        : `Cannot listen on ${host} port ${port} (${errorCode(error)}). Check HOST and PORT.`,
    );
  }
  return (http.address() as AddressInfo).port;
}

/** Lets requests under way finish, then cuts whatever is still open. */
export async function stopListening(http: Server): Promise<void> {
  const sweep = setInterval(() => http.closeIdleConnections(), 20);
  await new Promise<void>((resolve) => {
    http.close(() => resolve());
    setTimeout(resolve, requestGraceMs).unref();
  });
  clearInterval(sweep);
  http.closeAllConnections();
}
