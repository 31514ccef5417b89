import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, expectAccessible, open, region, test } from "@/e2e/support";
import { AGENT, shopChat } from "@/examples/chat/agent";
import { standInModel } from "@/examples/chat/model";
import { bundlePage, startWeb } from "@/examples/chat/web";
import { createClient, createWorker } from "@/sdk/src/index";

/** Sends each request for the API to the next replica that is up. */
async function startBalancer(replicas) {
  const served = replicas.map(() => 0);
  let turn = 0;
  const server = createServer((incoming, outgoing) => {
    const up = replicas.filter((replica) => replica.server.listening);
    const isApi = incoming.url.startsWith("/api/");
    const replica = up[isApi ? turn++ % up.length : 0];
    if (isApi) served[replicas.indexOf(replica)]++;
    const { method, headers } = incoming;
    const onward = request(replica.url + incoming.url, { method, headers, agent: false }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, server, served };
}

function stop({ server }) {
  server.close();
  server.closeAllConnections();
}

test("the example chat says paused during a hold, and ends with each word once", async ({ page, context, stage }) => {
  // The model stalls once it has said `stallAfter`, until it is aborted or told to go on.
  let [stallAfter, goOn] = ["", () => {}];
  const model = standInModel({
    beforeWord: (said, signal) =>
      said !== "" &&
      said === stallAfter &&
      new Promise((resolve, reject) => {
        goOn = resolve;
        signal.addEventListener("abort", () => reject(signal.reason));
      }),
  });
  const refunds = [];
  const agent = shopChat(model, async (order) => `Refunded ${order}, refund ${refunds.push(order)}`);
  const worker = createWorker({ agents: [agent], url: stage.server.url, token: stage.server.token });
  await worker.start();
  const { token } = await stage.api.post("/tokens", { name: "web", role: "client", agents: [AGENT] });
  const bundle = await bundlePage();
  const replicas = await Promise.all(
    [1, 2].map(() => startWeb(createClient({ url: stage.server.url, token }), bundle)),
  );
  const balancer = await startBalancer(replicas);

  const answers = page.getByRole("article", { name: "Assistant" });
  const status = page.getByRole("status");
  async function say(text) {
    await page.getByLabel("Message").fill(text);
    await page.getByRole("button", { name: "Send" }).click();
  }

  try {
    await page.goto(balancer.url);
    await say("When do parcels arrive?");
    await expect(answers).toHaveText([/^Happy to help\..* ask for a refund\.$/]);

    stallAfter = "That is done. The money";
    await say("Please refund A-1");
    const beforeHold = ["What a nuisance. Let me return your money.", "refund: Refunded A-1, refund 1"];
    const lines = answers.nth(1).getByRole("paragraph");
    await expect(lines).toHaveText([...beforeHold, stallAfter]);
    const [turn] = (await stage.client.list({ agent: AGENT })).items;
    const dashboard = await context.newPage();
    await open(dashboard, `/runs/${turn.id}`);
    const stream = region(dashboard, "Stream");
    await expect(stream).toContainText(stallAfter);
    await expect(status).toHaveText("Answering…");

    const hold = await stage.client.pause({ agent: AGENT });
    await expect(status).toContainText("paused");
    await expect(lines).toHaveText(beforeHold);
    await expect(stream).not.toContainText(stallAfter);
    await expect(stream).toContainText(beforeHold[0]);
    await page.reload();
    await expect(status).toContainText("paused");
    await expectAccessible(page);

    stallAfter = "All sorted. Expect";
    await stage.client.resume(hold.id);
    await expect(lines).toHaveText([...beforeHold, stallAfter]);
    await expect(status).toHaveText("Answering…");

    // The requests so far: a look for a turn to resume, two turns, the retraction and the reload.
    expect(balancer.served).toEqual([3, 2]);
    stop(replicas[0]);
    await expect.poll(() => balancer.served).toEqual([3, 3]);
    goOn();
    const afterHold =
      "All sorted. Expect the full amount in your account later this week, along with a receipt from our billing team.";
    await expect(lines).toHaveText([...beforeHold, afterHold]);
    await expect(status).toBeEmpty();
    await expect(page.getByRole("alert")).toBeHidden();
    expect(refunds).toEqual(["A-1"]);

    const secondHold = await stage.client.pause({ agent: AGENT });
    await say("Thank you");
    await expect(page.getByRole("alert")).toContainText("The assistant is on hold");
    await stage.client.resume(secondHold.id);
    await page.getByRole("button", { name: "Try again" }).click();
    await expect(answers.nth(2)).toHaveText(/^Happy to help\..* ask for a refund\.$/);
    await expect(page.getByRole("article")).toHaveCount(6);

    await expect(stream.getByText(afterHold, { exact: true })).toBeVisible();
    const turns = region(dashboard, "Conversation").getByRole("listitem");
    await expect(turns).toHaveText([/^shop-chat.*Completed/, /^This run.*Completed/, /^shop-chat.*Completed/]);
    await expectAccessible(dashboard);
    await stage.api.post(`/runs/${turn.id}/erase`, { reason: "The customer asked" });
    await expect(stream).toBeHidden();
    await dashboard.getByRole("link", { name: "All its runs" }).click();
    await expect(dashboard.locator('main a[href^="/runs/"]')).toHaveCount(3);
  } finally {
    for (const each of [balancer, ...replicas]) stop(each);
    await worker.stop({ timeoutMs: 0 });
  }
});
