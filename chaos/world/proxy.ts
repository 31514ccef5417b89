import { Agent, request as forward, type IncomingMessage, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import type { BatchAnswer } from "@/sdk/src/protocol";
import type { Random } from "../shared/random";
import { listen } from "./listen";
import { Triggers } from "./triggers";

export type NetworkFault = "drop" | "drop-answer" | "delay" | "delay-answer" | "repeat" | "repeat-later";

interface Disturbance {
  networkFault: NetworkFault;
  hit(): void;
}

/** One copy of a request for a hold, on the wall clock. */
export interface Delivery {
  idempotencyKey: string;
  replicaUrl: string;
  sentOn: number;
  /** When the replica said that it had read the request's head. Null if it never did. */
  arrivedOn: number | null;
}

/** An answer of `admitted` went by. The log has only the first for each admission, and not its renewals. */
export interface Grant {
  operationId: string;
  passedOn: number;
}

export type Proxy = Awaited<ReturnType<typeof startProxy>>;

const SHARE_HIT = 0.5;
const SIGNAL_MS = 20;

/** A load balancer with no stickiness, through which all workers and operators go, and which breaks what passes. */
export async function startProxy(replicaUrls: () => string[], random: Random) {
  const agent = new Agent({ keepAlive: true, timeout: 4000 });
  const disturbances = new Set<Disturbance>();
  const streams = new Map<ServerResponse, IncomingMessage>();
  const duplicates = new Set<Promise<unknown>>();
  const tally = { requests: 0, disturbed: 0 };
  const deliveries: Delivery[] = [];
  const grants: Grant[] = [];
  const admissions = new Triggers<string>();
  const workersByBatchPath = new Map<string | undefined, string>();
  const lag = () => setTimeout(random.chance(0.15) ? random.between(1000, 3000) : random.between(20, 500));

  function send({ method, url, headers }: IncomingMessage, body: Buffer): Promise<IncomingMessage> {
    const replicas = replicaUrls();
    return new Promise((resolve, reject) => {
      if (replicas.length === 0) return reject(new Error("No replica is up"));
      const isPause = method === "POST" && url === "/api/v1/holds";
      // Node answers "100 Continue" as it hands a request to the server's code, which times its arrival from outside.
      const options = { method, agent, headers: isPause ? { ...headers, expect: "100-continue" } : headers };
      const replicaUrl = random.pick(replicas);
      const outgoing = forward(`${replicaUrl}${url}`, options, resolve).on("error", reject);
      if (isPause) {
        const idempotencyKey = String(headers["idempotency-key"]);
        const delivery = { idempotencyKey, replicaUrl, sentOn: Date.now(), arrivedOn: null };
        deliveries.push(delivery);
        outgoing.on("continue", () => Object.assign(delivery, { arrivedOn: Date.now() }));
      }
      outgoing.end(body);
    });
  }

  async function readBatchAnswer(answer: IncomingMessage): Promise<Buffer> {
    const whole = await buffer(answer);
    const { runs = [] }: Partial<BatchAnswer> = answer.statusCode === 200 ? JSON.parse(whole.toString()) : {};
    for (const each of runs.flatMap(({ answers }) => answers))
      if (each.type === "admitted") grants.push({ operationId: each.operationId, passedOn: Date.now() });
    return whole;
  }

  /**
   * If a worker is about to read an admission, offers its name to any waiting fault, and leaves that time to freeze it.
   */
  async function offerAdmission({ url }: IncomingMessage, answer: Buffer): Promise<void> {
    const worker = workersByBatchPath.get(url);
    if (worker && answer.includes('"admitted"') && admissions.offer(worker)) await setTimeout(SIGNAL_MS);
  }

  /** Sends a copy whose answer nobody gets. */
  function sendDuplicate(request: IncomingMessage, body: Buffer, after: Promise<unknown>): void {
    const sent = after.then(() => send(request, body)).then((answer) => answer.destroy());
    const over = sent.catch(() => {}).finally(() => duplicates.delete(over));
    duplicates.add(over);
  }

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await buffer(request);
    if (request.method === "POST" && request.url === "/api/v1/workers") {
      const { workerId, name }: { workerId: string; name: string } = JSON.parse(body.toString());
      workersByBatchPath.set(`${request.url}/${workerId}/batch`, name);
    }
    const disturbance = [...disturbances].find(() => random.chance(SHARE_HIT));
    tally.requests++;
    if (disturbance) tally.disturbed++;
    disturbance?.hit();
    const networkFault = disturbance?.networkFault;
    if (networkFault === "drop") return void response.destroy();
    // It is delivered even if its sender has given up meanwhile.
    if (networkFault === "delay") await lag();
    if (networkFault === "repeat") sendDuplicate(request, body, Promise.resolve());
    if (networkFault === "repeat-later") sendDuplicate(request, body, setTimeout(random.between(50, 3000)));

    const answer = await send(request, body);
    answer.on("error", () => response.destroy());
    const batchAnswer = request.url?.endsWith("/batch") ? await readBatchAnswer(answer) : undefined;
    if (networkFault === "delay-answer") await lag();
    if (networkFault === "drop-answer" || response.destroyed) {
      answer.destroy();
      return void response.destroy();
    }
    if (batchAnswer !== undefined) {
      await offerAdmission(request, batchAnswer);
      return void response.writeHead(answer.statusCode as number, answer.headers).end(batchAnswer);
    }
    if (answer.headers["content-type"]?.includes("event-stream")) streams.set(response, answer);
    response.on("close", () => {
      streams.delete(response);
      if (!answer.complete) answer.destroy();
    });
    answer.pipe(response.writeHead(answer.statusCode as number, answer.headers));
  }

  const server = await listen((request, response) => void relay(request, response).catch(() => response.destroy()));

  /** Resolves with one of the open streams, as soon as there is one. */
  async function someStream(): Promise<[ServerResponse, IncomingMessage]> {
    while (streams.size === 0) await setTimeout(50);
    return random.pick([...streams]);
  }

  return {
    url: server.url,
    tally,
    deliveries,
    grants,
    admissions,
    /** Half of all requests meet this fault, for this long after the first that does. */
    async disturb(networkFault: NetworkFault, ms: number): Promise<void> {
      const disturbance: Disturbance = { networkFault, hit() {} };
      await new Promise<void>((hit) => disturbances.add(Object.assign(disturbance, { hit })));
      await setTimeout(ms);
      disturbances.delete(disturbance);
    },
    cutStream: async () => void (await someStream())[0].destroy(),
    /** The stream stays open and delivers nothing. What was held back arrives afterwards, if anyone still listens. */
    async stallStream(ms: number): Promise<void> {
      const [response, answer] = await someStream();
      streams.delete(response);
      answer.unpipe(response);
      await setTimeout(ms);
      if (response.destroyed) return;
      answer.pipe(response);
      streams.set(response, answer);
    },
    duplicatesSent: () => Promise.all(duplicates),
    close() {
      server.close();
      agent.destroy();
    },
  };
}
