import { Command } from "commander";
import type { Verification } from "@/lib/domain/audit/types";

function describe({ fault, entries, head }: Verification, source: string): string {
  if (fault) return `The audit trail at ${source} is broken. ${fault.message}`;
  if (head === null) return `The audit trail at ${source} is empty.`;
  return `The audit trail at ${source} is intact: ${entries} ${entries === 1 ? "entry" : "entries"}.\nHead: ${head}`;
}

const verify = new Command("verify")
  .description("check the audit trail's chain, and name the first altered entry; exits with 1 if there is one")
  .option("--anchor <head>", "the head that an earlier check printed, which must still be in the chain")
  .option("--json", "print the result as JSON")
  .action(async ({ anchor, json }: { anchor?: string; json?: boolean }) => {
    const { runAsAdmin } = await import("./reach");
    const { verifyAudit } = await import("@/lib/services/audit/verify");
    // The server would take an empty anchor for none, and a script's unset variable must not pass the check.
    const input: Record<string, string> = anchor === undefined ? {} : { anchor: anchor || "empty" };
    const { answer, source } = await runAsAdmin({ service: verifyAudit, method: "GET", path: "/audit/verify", input });
    console.log(json ? JSON.stringify(answer) : describe(answer, source));
    if (!answer.intact) process.exitCode = 1;
  });

export const auditCommand = new Command("audit").description("work with the audit trail").addCommand(verify);
