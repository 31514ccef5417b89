import { Command } from "commander";
import type { DashboardMode } from "@/server/http/dashboard";
import { dashboardOption } from "./dashboard-option";
import { stopOnSignal } from "./stop-on-signal";

export const serveCommand = new Command("serve")
  .description("start the server and its dashboard; settings come from the environment")
  .addOption(dashboardOption)
  .action(async ({ dashboard }: { dashboard: DashboardMode }) => {
    const settings = (await import("@/server/shared/settings")).readSettings(process.env);
    const { startServer } = await import("@/server/start");
    const { issueSetupToken } = await import("@/lib/services/access/auth/setup");

    const { services, stop } = await startServer(settings, { dashboard });
    stopOnSignal(services.log, stop);
    const token = await issueSetupToken(services);
    if (token) console.log(`Create the admin with this one-time link: ${services.publicUrl}/setup?token=${token}`);
    console.log(`Pausepoint is ready at ${services.publicUrl}`);
  });
