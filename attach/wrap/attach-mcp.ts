import { keepCredentials } from "@/attach/credentials";
import { hasCredentials } from "@/attach/credentials/target";
import { tryOutCredentials } from "@/attach/credentials/try-out";
import { changeFile, naming } from "@/attach/files/change";
import { harmless } from "@/attach/files/diff";
import { thisProgram } from "@/attach/files/program";
import { readTextFile } from "@/attach/files/text-file";
import { PausepointError } from "@/sdk/src/support/errors";
import { type ClientFile, findFiles } from "./clients";
import type { AttachMcpOptions } from "./command";
import type { Flag } from "./headers";
import { keepOriginal, originalOf } from "./originals";
import { type Plan, planUnwrapping, planWrapping, serverNamesIn } from "./plan";

function gatewayFlags({ agent, label, readOnly, trustHints, wait }: AttachMcpOptions, credentials?: string): Flag[] {
  const flags: (Flag | false)[] = [
    agent !== undefined && ["--agent", agent],
    ...Object.entries(label ?? {}).map(([name, value]): Flag => ["--label", `${name}=${value}`]),
    Boolean(readOnly?.length) && ["--read-only", String(readOnly)],
    Boolean(trustHints) && ["--trust-hints"],
    wait !== undefined && ["--wait", String(wait)],
    credentials !== undefined && ["--credentials", credentials],
  ];
  return flags.filter((flag) => flag !== false);
}

/** Reads every file before any is changed, and keeps those that have a chosen server. */
function filesToChange(given: string | undefined, chosen: string[]): ClientFile[] {
  const files = findFiles(given).map((file) => {
    const names = naming(file.path, () => serverNamesIn(file, readTextFile(file.path)?.text ?? ""));
    return { ...file, names };
  });
  const known = [...new Set(files.flatMap(({ names }) => names))];
  const paths = files.map(({ path }) => path).join(", ");
  if (known.length === 0) throw new PausepointError("not_found", `There is no MCP server in ${paths}.`);
  const missing = chosen.find((name) => !known.includes(name));
  if (missing !== undefined) {
    throw new PausepointError(
      "not_found",
      harmless(`There is no server "${missing}". There are: ${known.join(", ")}.`),
    );
  }
  return files.filter(({ names }) => names.some((name) => chosen.length === 0 || chosen.includes(name)));
}

export async function attachMcp(given: string | undefined, options: AttachMcpOptions): Promise<void> {
  const chosen = options.server ?? [];
  // Without a token, a server that is wrapped already keeps the one that it has.
  const credentials = !options.undo && hasCredentials(options) ? keepCredentials(options) : undefined;
  const gateway = options.undo
    ? undefined
    : { program: thisProgram(), flags: gatewayFlags(options, credentials?.path) };
  const attached: string[] = [];

  for (const file of filesToChange(given, chosen)) {
    let plan: Plan = { text: "", servers: [] };
    let original: string | undefined;
    const outcome = await changeFile(
      {
        path: file.path,
        edit(text = "") {
          original = originalOf(file.path, text) ?? (gateway && text);
          plan = gateway ? planWrapping(file, text, chosen, gateway) : planUnwrapping(file, text, chosen, original);
          return plan.text;
        },
        notes: () => [
          plan.servers.length > 0 ? `In ${file.path}:` : `No server in ${file.path} was wrapped by this command.`,
          ...plan.servers.map(({ name, fate }) => `  ${name}: ${fate}.`),
        ],
        beforeWrite() {
          credentials?.save();
          keepOriginal(file.path, original, plan.text);
        },
      },
      options,
    );
    // The file may name credentials that have been deleted since.
    if (outcome === "unchanged" && !options.dryRun && plan.servers.some(({ isLeftOpen }) => !isLeftOpen))
      credentials?.save();
    if (outcome === "written") {
      console.log("Changed. Restart the client: until then, it uses its servers as before.");
    }
    if (plan.servers.some(({ isLeftOpen }) => isLeftOpen)) {
      console.log("A pause does NOT stop the tools of a server that is not covered.");
      process.exitCode = 1;
    }
    if (outcome === "written" || outcome === "unchanged")
      attached.push(...plan.servers.flatMap(({ agent }) => agent ?? []));
  }
  if (attached.length > 0 && !options.trustHints && !options.readOnly?.length && credentials)
    console.log("A pause also refuses the tools that only read, unless a server has --trust-hints or --read-only.");
  if (credentials) await tryOutCredentials(credentials.target, attached);
}
