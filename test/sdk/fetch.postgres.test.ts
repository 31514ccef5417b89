import { once } from "node:events";
import { join } from "node:path";
import { describe } from "vitest";
import { startSite } from "@/sdk/src/fetch/site.test-support";
import { startRefundStory, WHOLE_STORY, withoutFreshWords } from "@/test/support/refund-story";
import { sceneTest, shortTimeout } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest(shortTimeout);
const entry = join(import.meta.dirname, "fetch-worker.ts");

/** The tables in which this text appears, in any column. */
async function tablesWith({ database }, text: string) {
  const tables = await database.sql(`
    select format('%I.%I', schemaname, tablename) as name from pg_tables
    where schemaname not in ('pg_catalog', 'information_schema')`);
  const hex = Buffer.from(text).toString("hex");
  const searches = tables.map(({ name }) => `select '${name}' as name from ${name} t where t::text ~ '${text}|${hex}'`);
  return (await database.sql(searches.join(" union "))).map(({ name }) => name);
}

/** Follows a run's stream as a chat would, dropping what is retracted. */
function watch(client, id) {
  const view = { chunks: [], retractions: 0, text: () => view.chunks.map(({ value }) => value).join(""), ended: null };
  view.ended = (async () => {
    for await (const item of client.stream(id)) {
      if (item.type === "chunk") view.chunks.push(item);
      if (item.type !== "retract") continue;
      view.chunks = view.chunks.filter(({ operation }) => operation !== item.operation);
      view.retractions++;
    }
  })();
  return view;
}

describe.concurrent("pausableFetch on a real server", () => {
  test("streaming loops are paused, then killed, in mid-reply, and their key is rotated", async ({
    scene,
    expect,
    onTestFinished,
  }) => {
    const worker = await scene.worker({ MODEL_KEY: "SECRET-first" }, entry);
    const runs = await Promise.all(
      ["anthropic", "responses", "gemini"].map(async (format) => {
        const rounds = [];
        const story = await startRefundStory((round, hungUp) => {
          const isFirstTime = !rounds.includes(round);
          rounds.push(round);
          return round < 2 && isFirstTime && once(hungUp, "abort");
        });
        onTestFinished(story.close);
        const id = await scene.start("help-desk", { format, origin: story.origin });
        const view = watch(scene.client, id);
        const says = (round) => waitFor(`reply ${round}`, () => view.text().includes(`number ${round}`));
        await says(0);
        const resume = await scene.paused(id);
        await waitFor("the retraction", () => view.text() === "");
        await resume();
        await says(1);
        return { id, story, rounds, view };
      }),
    );
    expect(scene.outside.count("refund")).toBe(6);
    await worker.kill();
    await scene.worker({ MODEL_KEY: "SECRET-second" }, entry);

    for (const { id, rounds, view } of runs) {
      const said = await scene.result(id);
      await view.ended;
      expect(withoutFreshWords(said)).toBe(WHOLE_STORY);
      expect([view.text(), view.retractions, rounds]).toEqual([said, 2, [0, 0, 1, 1, 2]]);
    }
    expect(scene.outside.keys("refund").sort()).toEqual(runs.flatMap(({ story }) => story.asked()).sort());
    expect(await tablesWith(scene.server, "SECRET")).toEqual([]);
  });

  test("a key that a refusal repeats is nowhere in the database", async ({ scene, expect, onTestFinished }) => {
    const site = await startSite(({ request: { url, headers }, response }) =>
      response
        .writeHead(401, { "set-cookie": "id=SECRET-cookie", link: url })
        .end(`Incorrect key ${headers["x-api-key"]}`),
    );
    onTestFinished(site.close);
    await scene.worker({ MODEL_KEY: "SECRET-refused" }, entry);
    const id = await scene.start("refused", { origin: site.url });
    await scene.until(id, "failed");
    expect(site.visits[0].request.url).toBe("/?key=SECRET-refused");
    expect(await tablesWith(scene.server, "Incorrect key")).not.toEqual([]);
    expect(await tablesWith(scene.server, "SECRET")).toEqual([]);
  });
});
