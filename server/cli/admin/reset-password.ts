import type { OneTimeLink } from "@/lib/contract/access/team";
import { type CommonOptions, operatorCommand } from "@/server/cli/operator/command";
import { runAdminTask } from "./task";

export const resetPasswordCommand = operatorCommand("reset-password", ["admin@example.com"])
  .helpGroup("Commands for admins:")
  .description("print a one-time link at which a member chooses a new password")
  .argument("<email>", "the member's email address")
  .action((email: string, options: CommonOptions) =>
    runAdminTask<OneTimeLink>(options, {
      onDatabase: async (caller) =>
        (await import("@/lib/services/access/team/password-reset")).createPasswordLink(caller, { email }),
      onServer: (api) => api.call("createPasswordLink", { email }),
      describe: (link) => ({ lines: [`Give this link to ${link.email}. It works once, within an hour:`, link.url] }),
    }),
  );
