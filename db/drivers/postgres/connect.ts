import postgres, { type Options, type Sql } from "postgres";

export type ClientOptions = Options<Record<never, never>>;

export function createClient(url: string, options: ClientOptions): Sql {
  return postgres(url, {
    connect_timeout: 10,
    // The driver refuses work while it waits to reconnect, so a long back-off would make a short outage last longer.
    backoff: (retries: number): number => Math.min(0.05 * retries, 0.25),
    onnotice: (): void => {},
    ...options,
  });
}

export const singleConnection = { max: 1, prepare: false, fetch_types: false };

/** Gives `answer`, or rejects with ETIMEDOUT, as a socket would, if it does not come in time. */
export async function answeredWithin<Answer>(timeoutMs: number, answer: Promise<Answer>): Promise<Answer> {
  let timer: NodeJS.Timeout | undefined;
  const timedOut = new Promise<never>((_resolve, reject) => {
    const giveUp = () => reject(Object.assign(new Error(`No answer in ${timeoutMs} ms`), { code: "ETIMEDOUT" }));
    // If this process was stalled, the answer may already be in the socket. Node reads sockets before it runs
    // `setImmediate` callbacks, so such an answer still wins.
    timer = setTimeout(() => setImmediate(giveUp), timeoutMs);
  });
  try {
    return await Promise.race([answer, timedOut]);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Runs `ask` on a connection that is opened just for it, so that it works even if the pool's connections are silent.
 */
export async function onNewConnection<Answer>(
  url: string,
  { name, timeoutMs }: { name: string; timeoutMs: number },
  ask: (client: Sql) => Promise<Answer>,
): Promise<Answer> {
  const options = { ...singleConnection, connect_timeout: timeoutMs / 1000, connection: { application_name: name } };
  const client = createClient(url, options);
  try {
    return await answeredWithin(timeoutMs, ask(client));
  } finally {
    await client.end({ timeout: 0 });
  }
}
