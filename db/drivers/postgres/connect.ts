import postgres, { type Options, type Sql } from "postgres";

export type ClientOptions = Options<Record<never, never>>;

export function createClient(url: string, options: ClientOptions): Sql {
  return postgres(url, {
    connect_timeout: 10,
    // The driver refuses work between two tries, so a long rest would outlast the outage.
    backoff: (retries: number): number => Math.min(0.05 * retries, 0.25),
    onnotice: (): void => {},
    ...options,
  });
}

export const singleConnection = { max: 1, prepare: false, fetch_types: false };

/** Rejects as a socket would, unless `answer` comes in time. */
export async function answeredWithin<Answer>(timeoutMs: number, answer: Promise<Answer>): Promise<Answer> {
  let timer: NodeJS.Timeout | undefined;
  const timedOut = new Promise<never>((_resolve, reject) => {
    const giveUp = () => reject(Object.assign(new Error(`No answer in ${timeoutMs} ms`), { code: "ETIMEDOUT" }));
    // If it was this process that stood still, the answer is waiting, and is read before an immediate runs.
    timer = setTimeout(() => setImmediate(giveUp), timeoutMs);
  });
  try {
    return await Promise.race([answer, timedOut]);
  } finally {
    clearTimeout(timer);
  }
}

/** Opens a connection for one question, so that the answer does not depend on those that are open. */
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
