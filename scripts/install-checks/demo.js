import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

const printed = readFileSync(process.argv[2], "utf8");
const [link] = /http\S+\/demo\?token=\S+/.exec(printed);
const [ledger] = /http\S+\/ledger/.exec(printed);

const signIn = await fetch(link, { redirect: "manual" });
const headers = { cookie: signIn.headers.getSetCookie()[0].split(";")[0] };

async function read(path) {
  const response = await fetch(new URL(path, link), { headers, redirect: "manual" });
  assert.equal(response.status, 200, `${path} answered ${response.status}`);
  return response.text();
}

let entry;
for (let second = 0; second < 60 && !entry; second++) {
  await setTimeout(1000);
  entry = JSON.parse(await read(ledger)).entries.find(({ account }) => account === "mail");
}
assert.ok(entry, "No effect reached the receiver");

const { agent } = JSON.parse(await read(`/api/v1/runs/${entry.runId}`));
for (const page of ["/agents", `/runs/${entry.runId}`]) {
  const html = await read(page);
  assert.ok(html.includes(`>${agent}<`), `${page} does not show ${agent}`);
  for (const asset of new Set(html.match(/\/_next\/static\/[^"\\]+/g))) await read(asset);
}

// The MCP client, the gateway and its server are bundled apart from the rest.
let tickets = [];
for (let second = 0; second < 60 && tickets.length === 0; second++) {
  await setTimeout(1000);
  tickets = JSON.parse(await read(`${ledger}?account=tickets`)).entries;
}
assert.ok(tickets.length > 0, "No effect came through the MCP gateway");
console.log("The demo signs in, serves its pages and does real work.");
