import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { join } from "node:path";
import { packageRoot } from "@/lib/package-root";
import { loadAssets } from "./assets";

export type DashboardMode = "built" | "development" | "none";

export interface Dashboard {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  close(): Promise<void>;
}

const noDashboard: Dashboard = {
  handle: async (_request, response) => void response.writeHead(404).end("This server has no dashboard."),
  close: async () => {},
};

export async function startDashboard(mode: DashboardMode, httpServer: Server, port: number): Promise<Dashboard> {
  if (mode === "none") return noDashboard;
  const dev = mode === "development";
  Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: "1", NODE_ENV: dev ? "development" : "production" });
  const { default: next } = await import("next");
  const app = next({ dev, dir: packageRoot, httpServer, port });
  await app.prepare();
  const handleInNext = app.getRequestHandler();
  const sendAsset = dev ? undefined : await loadAssets(join(packageRoot, ".next/static"));
  return {
    async handle(request, response) {
      if (!sendAsset?.(request, response)) await handleInNext(request, response);
    },
    close: () => app.close(),
  };
}
