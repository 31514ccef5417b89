import { Command } from "commander";
import type { AuditEntry, Verification } from "@/lib/contract/access/audit";
import { describeFacts } from "@/lib/domain/access/audit/facts";
import { identityOf, reasonOf } from "@/lib/domain/access/audit/reading";
import type { Page } from "@/sdk/src/protocol";
import { type CommonOptions, operatorCommand } from "@/server/cli/operator/command";
import { type Line, toned } from "@/server/cli/operator/terminal";
import { localTime } from "@/server/cli/operator/words";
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

function entryLines(entry: AuditEntry): Line[] {
  const { number, at, actor, actorEmail, title, subject } = entry;
  const [identity, reason] = [identityOf(actor, actorEmail), reasonOf(entry)];
  const details = [reason && `Reason: ${reason}`, describeFacts(entry, localTime)];
  return [
    [toned("faint", `#${number}  ${localTime(at)}  `), actor.name, identity ? ` (${identity})` : ""],
    ["  ", toned("strong", title), subject ? `: ${subject}` : ""],
    ...details.flatMap((detail) => (detail ? `  ${detail}` : [])),
  ];
}

interface ListOptions extends CommonOptions {
  kind?: string;
  by?: string;
  limit: string;
  cursor?: string;
}

const list = operatorCommand("audit list", ["--kind kill", "3f2a9c1e", "refunds --by ann@example.com"])
  .name("list")
  .helpGroup("Commands:")
  .description("show who did what and why, newest first")
  .argument("[words...]", "words to search for, such as an agent, a person, a reason or an id")
  .option("--kind <kind>", "pause, resume, kill, or another command's name")
  .option("--by <who>", "a member's email address, or the id of a member or a token")
  .option("--limit <count>", "the most entries to show", "20")
  .option("--cursor <number>", "show only entries before this one")
  .action((words: string[], options: ListOptions) => {
    const { kind, by: actor, limit, cursor } = options;
    const input = { q: words.join(" "), kind, actor, limit, cursor };
    return runAdminTask<Page<AuditEntry>>(options, {
      onDatabase: async (caller) => (await import("@/lib/services/access/audit/list")).listAudit(caller, input),
      onServer: (api) => api.call("listAudit", input),
      describe({ items, nextCursor }) {
        if (nextCursor)
          return { lines: [...items.flatMap(entryLines), `For older entries, add --cursor ${nextCursor}`] };
        return { lines: items.length > 0 ? items.flatMap(entryLines) : ["No entry matches."] };
      },
    });
  });

export const auditCommand = new Command("audit")
  .helpGroup("Commands for admins:")
  .description("read or check the audit trail")
  .addCommand(list)
  .addCommand(verify);
