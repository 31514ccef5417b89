import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { type Reply, roundsIn, type TranscriptPart } from "@/examples/frameworks/stand-in/conversation";
import { startStandInModel } from "@/examples/frameworks/stand-in/server";
import { waitFor } from "@/test/support/wait";

export type Story = ReturnType<typeof createStory>;

/** One conversation, as the model and the tools' systems see it. Its id is its prompt. */
function createStory(id: string, replies: Reply[]) {
  const holds = new Map<string, Promise<void>>();
  const story = {
    id,
    replies,
    points: [] as string[],
    /** Each request to the model, with the ids taken out. */
    requests: [] as string[][],
    hangUps: 0,
    toolRuns: [] as { what: string; key: string | undefined }[],
    ran: () => story.toolRuns.map(({ what }) => what).sort(),
    /** The first time that the run gets to this point it waits there, until the returned function is called. */
    hold(point: string) {
      let resolve = () => {};
      const promise = new Promise<void>((release) => {
        resolve = release;
      });
      holds.set(point, promise);
      return resolve;
    },
    reached: (point: string, timeoutMs?: number) =>
      waitFor(`${id} to get to "${point}"`, () => story.points.includes(point), timeoutMs),
    async reach(point: string) {
      const hold = holds.get(point);
      holds.delete(point);
      story.points.push(point);
      await hold;
    },
  };
  return story;
}

/** Results are named by their call, and those of one round are sorted: parallel tools end in any order. */
function withoutIds(transcript: TranscriptPart[]): string[] {
  const calls = new Map(transcript.map((entry) => [entry.type === "call" && entry.id, entry]));
  const nameOf = ({ tool, input }) => `${tool} ${input.item ?? ""}`.trim();
  const lines: string[] = [];
  for (const [index, entry] of transcript.entries()) {
    if (entry.type === "call") lines.push(`call ${nameOf(entry)}`);
    else if (entry.type !== "result") lines.push(`${entry.type}: ${entry.text}`);
    else {
      const first = transcript.findLastIndex(({ type }, at) => at < index && type !== "result") + 1;
      lines.push(...[...lines.splice(first), `${nameOf(calls.get(entry.id))} -> ${entry.text}`].sort());
    }
  }
  return lines;
}

/** The stand-in model, and the systems behind the tools. Tool runs are counted here, never in Pausepoint's tables. */
export async function startWorld() {
  const stories = new Map<string, Story>();
  const storyOf = (transcript: TranscriptPart[]) => stories.get(transcript.find(({ type }) => type === "user").text);

  const model = await startStandInModel({
    reply(transcript) {
      const story = storyOf(transcript);
      if (!story) return { text: `About ${transcript.at(-1).text}` };
      story.requests.push(withoutIds(transcript).map((line) => line.replace(story.id, "the prompt")));
      const { text, calls } = story.replies[roundsIn(transcript)] ?? { text: "All done." };
      return { text, calls: calls?.map(({ tool, input }) => ({ tool, input: { story: story.id, ...input } })) };
    },
    beforeEnd(transcript, signal) {
      const story = storyOf(transcript);
      signal.addEventListener("abort", () => story && story.hangUps++);
      return story?.reach(`during model ${roundsIn(transcript)}`);
    },
  });

  const systems = createServer(async (request, response) => {
    const { story: id, what, key } = await json(request);
    const story = stories.get(id);
    story.toolRuns.push({ what, key });
    await story.reach(`during ${what}`);
    if (what.endsWith(" reset")) request.socket.resetAndDestroy();
    else response.end();
  });
  // A busy worker would send on a connection that had just been closed for being idle.
  systems.keepAliveTimeout = 0;
  await once(systems.listen(0, "127.0.0.1"), "listening");

  return {
    refusals: model.refusals,
    urls: { model: model.baseURL, systems: `http://127.0.0.1:${systems.address().port}` },
    story(replies: Story["replies"], prompt = `story ${stories.size}`) {
      const story = createStory(prompt, replies);
      stories.set(story.id, story);
      return story;
    },
    close() {
      model.close();
      systems.close();
      systems.closeAllConnections();
    },
  };
}

/** `calls("pay a", "look b")` is a reply that calls two tools at once. */
export function calls(...whats: string[]): Reply {
  return { calls: whats.map((what) => what.split(" ")).map(([tool, item]) => ({ tool, input: { item } })) };
}
