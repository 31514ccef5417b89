/** A process follows all of a project's readers together, so the number of its queries does not grow with theirs. */
import { setTimeout } from "node:timers/promises";
import { streamOperations } from "@/lib/contract/engine/streams";
import { EMPTY_STREAM, hasEnded } from "@/lib/domain/engine/model/streams";
import { authoriseOrOwn, requireOwn } from "@/lib/services/engine/queries/own-runs";
import { findRun } from "@/lib/services/engine/queries/runs";
import type { Caller, Services } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { type Job, POLL_MS } from "@/lib/services/shared/job";
import { parse } from "@/lib/services/shared/parse";
import { isUpgraded, requireUpgraded } from "@/lib/services/shared/upgrade";
import { tellNews } from "./news";
import { readPages } from "./pages";
import { type ReaderStream, StreamReader } from "./reader";

/** Less than the 15 s of silence after which the SDK takes a connection for dead. */
const KEEP_ALIVE_MS = 5000;
/** This many full pages make an answer of a size that the process can parse without a noticeable stall. */
const READERS_IN_QUERY = 100;
/** A busy fleet records events all the time, so looking for news is kept to a small share of the process's time. */
const NEWS_REST = { leastMs: 25, forEachMsOfWork: 3, mostMs: 500 };

declare module "@/lib/services/shared/context" {
  interface Services {
    /** The readers of this project's runs whose connections this process holds. */
    streamReaders: Set<StreamReader>;
  }
}

/**
 * Checks the request, opens its stream with `open`, and sends the run's items there up to its end. Gives undefined if
 * the reader has already had that.
 */
export async function followRun<Stream extends ReaderStream>(
  caller: Caller,
  given: unknown,
  open: () => Stream,
): Promise<Stream | undefined> {
  const own = authoriseOrOwn(caller, "read");
  const { runId, from } = parse(streamOperations.streamRun.input, given);
  const { orm } = caller.db;
  await requireOwn(caller, own, runId);
  if (!(await isUpgraded(caller, orm))) await requireUpgraded(orm, "neither take a run's chunks nor erase them");
  await tellNews(caller, [runId]);
  const run = await findRun(orm, runId);
  const stored = run.stream ?? EMPTY_STREAM;
  if (from >= stored.length && hasEnded(stored, run.finishedAt)) return undefined;
  if (from > stored.length) {
    throw new ServiceError("conflict", `from: the run's stream has had only ${stored.length} items.`);
  }

  const stream = open();
  const reader = new StreamReader(caller, stream, runId, from);
  stream.send([{}]);
  void forward(caller, [reader]).then(
    () => keepFollowing(caller, reader),
    () => stream.end(),
  );
  return stream;
}

function keepFollowing(services: Services, reader: StreamReader): void {
  const { stream } = reader;
  if (stream.ended.aborted) return;
  const keepAlive = setInterval(() => stream.send([{}]), KEEP_ALIVE_MS);
  stream.onDrained = () => services.wake(["streams"]);
  services.streamReaders.add(reader);
  stream.ended.addEventListener("abort", () => {
    clearInterval(keepAlive);
    services.streamReaders.delete(reader);
  });
  // Something may have been stored since its first page was read, and before the jobs knew of it.
  services.wake(["streams"]);
}

/** Sends each reader its next page, and gives true if any of them has more to come. */
async function forward({ db, log }: Services, readers: StreamReader[]): Promise<boolean> {
  const ready = readers.filter(({ stream }) => !stream.isBackedUp && !stream.ended.aborted);
  let hasMore = false;
  while (ready.length > 0) {
    const some = ready.splice(0, READERS_IN_QUERY);
    const positions = some.map(({ runId, from }) => ({ runId, from }));
    for await (const page of readPages(db.orm, positions)) {
      const reader = some[page.place] as StreamReader;
      try {
        if (await reader.take(page)) hasMore = true;
      } catch (error) {
        // The others go on, and this one connects again.
        log.warn({ error, runId: reader.runId }, "a run's stream could not be sent");
        reader.stream.end();
      }
    }
  }
  return hasMore;
}

export const forwardStreamsJob: Job = {
  name: "forward streams",
  everyMs: POLL_MS,
  wakeOn: "streams",
  async run(services) {
    while (await forward(services, [...services.streamReaders]));
  },
};

export const tellNewsJob: Job = {
  name: "tell streams of pauses",
  everyMs: POLL_MS,
  wakeOn: "events",
  async run(services) {
    const runIds = new Set([...services.streamReaders].map(({ runId }) => runId));
    if (runIds.size === 0) return;
    const beganAt = performance.now();
    await tellNews(services, [...runIds]);
    const { leastMs, forEachMsOfWork, mostMs } = NEWS_REST;
    await setTimeout(Math.min(leastMs + (performance.now() - beganAt) * forEachMsOfWork, mostMs));
  },
};
