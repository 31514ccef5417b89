import { randomUUID } from "node:crypto";
import { startAlertReceiver } from "@/test/support/alert-receiver";
import { apiOf } from "@/test/support/api";
import type { TestServer } from "@/test/support/server";
import { routesIn } from "./openapi";
import { functionOf, objectOf, type Shape, type Surface, shapeOfExample } from "./shape";

type Server = Pick<TestServer, "url" | "token">;

/** What a running server shows of itself. It must have a database of its own, because this adds to it. */
export async function readServer(server: Server): Promise<Surface> {
  const { sections, definitions } = routesIn(await apiOf(server).get("/openapi.json"));
  return {
    sections: {
      ...sections,
      "other-routes": await readOtherRoutes(server),
      metrics: await readMetrics(server),
      webhooks: await readWebhooks(server),
    },
    definitions,
  };
}

/** For what is not JSON, or not under /api/v1. */
function getWithToken({ url, token }: Server, path: string): Promise<Response> {
  return fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
}

/** The documented routes outside the OpenAPI document. `/pause` needs the dashboard, so old-sdk.test.ts covers it. */
async function readOtherRoutes(server: Server): Promise<Record<string, Shape>> {
  const routes: Record<string, Shape> = {};
  const needsNoToken = ["/healthz", "/readyz"];
  const packages = ["/api/v1/sdk.tgz", "/api/v1/python-sdk.tar.gz", "/api/v1/attach.tgz"];
  for (const path of [...needsNoToken, "/metrics", ...packages]) {
    const response = await (needsNoToken.includes(path) ? fetch(server.url + path) : getWithToken(server, path));
    if (!response.ok) throw new Error(`GET ${path} gave ${response.status}.`);
    const type = response.headers.get("content-type")?.split(";")[0];
    const text = await response.text();
    const body = type === "application/json" ? shapeOfExample(JSON.parse(text)) : {};
    routes[`GET ${path}`] = functionOf({}, objectOf({ [`${response.status} ${type}`]: body }));
  }
  return routes;
}

async function readMetrics(server: Server): Promise<Record<string, Shape>> {
  // A metric shows its labels only in its samples, and most have a sample for each agent.
  const agents = [{ name: "measured", version: 1, migratesFrom: [], replays: [], secrets: [], settings: {} }];
  const worker = { protocol: 1, workerId: randomUUID(), name: "idle", concurrency: 1, accepting: true, runs: [] };
  await apiOf(server).post("/workers", { ...worker, agents });
  const text = await (await getWithToken(server, "/metrics")).text();

  const metrics = [...text.matchAll(/^# TYPE (pausepoint_\w+) (\w+)$/gm)].map(([, name, kind]) => {
    const labels: Record<string, Set<string>> = {};
    for (const [, label, value] of text
      .match(new RegExp(`^${name}\\{.*`, "gm"))
      ?.join()
      .matchAll(/(\w+)="(.*?)"/g) ?? []) {
      labels[label] = new Set(labels[label]).add(value);
    }
    const shapes = Object.entries(labels).map(([label, values]) => [
      `label ${label}`,
      label === "agent" ? { type: "string" } : { enum: [...values] },
    ]);
    return [name, objectOf({ kind: { const: kind }, ...Object.fromEntries(shapes) })];
  });
  return Object.fromEntries(metrics);
}

/** A test alert has the body of a real one. The fields of its `data` are those of the API's `Alert`. */
async function readWebhooks(server: Server): Promise<Record<string, Shape>> {
  const receiver = await startAlertReceiver();
  const webhooks: Record<string, Shape> = {};
  try {
    for (const kind of ["webhook", "slack"]) {
      const { id } = await apiOf(server).post("/alert-destinations", { name: kind, kind, url: receiver.url });
      await apiOf(server).post(`/alert-destinations/${id}/test`, {});
      const { headers, body } = receiver.requests.pop();
      const signing = Object.entries(headers).filter(([name]) => name.startsWith("webhook-"));
      const shape = shapeOfExample(body);
      if (body.type) shape.properties.type = { const: body.type };
      webhooks[kind] = objectOf({ headers: shapeOfExample(Object.fromEntries(signing)), body: shape });
    }
  } finally {
    receiver.close();
  }
  return webhooks;
}
