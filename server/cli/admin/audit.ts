import { Command } from "commander";
import type { Verification } from "@/lib/contract/access/audit";
import { type CommonOptions, operatorCommand } from "@/server/cli/operator/command";
import { runAdminTask } from "./task";

function linesOf({ fault, entries, head }: Verification, source: string): string[] {
  if (fault) return [`The audit trail at ${source} is broken.`, fault.message];
  if (head === null) return [`The audit trail at ${source} is empty.`];
  return [
    `The audit trail at ${source} is intact: ${entries} ${entries === 1 ? "entry" : "entries"}.`,
    `Head: ${head}`,
  ];
}

const verify = operatorCommand("audit verify", ["", '--anchor "$(cat head.txt)"'])
  .name("verify")
  .helpGroup("Commands:")
  .description("check the audit trail's chain, and name the first altered entry")
  .option("--anchor <head>", "the head that an earlier check printed, which must still be in the chain")
  .action((options: CommonOptions & { anchor?: string }) => {
    // The route would treat an empty anchor as none, and the check would pass when a script's variable is unset. So an
    // empty one is replaced with a value that is refused.
    const input = options.anchor === undefined ? {} : { anchor: options.anchor || "empty" };
    return runAdminTask<Verification>(options, {
      onDatabase: async (caller) => (await import("@/lib/services/access/audit/verify")).verifyAudit(caller, input),
      onServer: (api) => api.call("verifyAudit", input),
      describe: (answer, source) => ({ lines: linesOf(answer, source), isNo: !answer.intact }),
    });
  });

export const auditCommand = new Command("audit")
  .helpGroup("Commands for admins:")
  .description("check the audit trail")
  .addCommand(verify);
