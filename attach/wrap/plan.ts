/** Works out the new text of one client's file, and what becomes of each of its servers. */
import { isDeepStrictEqual } from "node:util";
import { noToken } from "@/attach/credentials/target";
import type { Format } from "@/attach/files/format";
import { type JsonObject, json } from "@/attach/files/json";
import { toml } from "@/attach/files/toml";
import { MAX_LABEL_VALUE } from "@/lib/contract/shared/codes";
import type { ClientFile } from "./clients";
import { obstacleTo } from "./coverage";
import { agentOf, type Gateway, isWrapped, isWrappedByHand, unwrap, wrap } from "./entry";
import type { Flag } from "./headers";
import { rewriteServer, type Server, serversIn } from "./servers";

export interface Plan {
  text: string;
  /** Each chosen server, and its fate. */
  servers: { name: string; fate: string; agent?: string; isLeftOpen?: boolean }[];
}

const formatOf = ({ client }: ClientFile): Format => (client === "codex" ? toml : json);

/** With no names, all of them. */
function chosenIn(file: ClientFile, text: string, names: string[]): Server[] {
  return serversIn(formatOf(file), text).filter(({ name }) => names.length === 0 || names.includes(name));
}

export const serverNamesIn = (file: ClientFile, text: string) => chosenIn(file, text, []).map(({ name }) => name);

const titleOf = ({ name, path }: Server) => (path[0] === "projects" ? `${name} (in ${path[1]})` : name);

export function planWrapping(file: ClientFile, text: string, names: string[], gateway: Gateway): Plan {
  const plan: Plan = { text, servers: [] };
  for (const server of chosenIn(file, text, names)) {
    const name = titleOf(server);
    const obstacle = obstacleTo(server.entry, file.client, names.length > 0);
    if (obstacle) plan.servers.push({ name, fate: `NOT COVERED, because ${obstacle}`, isLeftOpen: true });
    else if (isWrappedByHand(server.entry))
      plan.servers.push({ name, fate: "already runs the gateway, and is left alone" });
    else {
      const defaults: Flag[] = [
        ["--agent", file.client ?? "mcp-client"],
        ["--label", `server=${server.name.slice(0, MAX_LABEL_VALUE)}`],
      ];
      const entry = wrap(server.entry as JsonObject, gateway, defaults);
      // The gateway had no credentials to give it, and it had none of its own.
      if (!isWrapped(entry)) throw noToken();
      const isSame = isDeepStrictEqual(entry, server.entry);
      plan.text = rewriteServer(formatOf(file), plan.text, server, entry);
      const fate = isSame ? "already goes through the gateway" : "will go through the gateway";
      plan.servers.push({ name, fate, agent: agentOf(entry) });
    }
  }
  return plan;
}

/** `original` is the file before it was wrapped, if nobody has edited it since. */
export function planUnwrapping(file: ClientFile, text: string, names: string[], original: string | undefined): Plan {
  const plan: Plan = { text, servers: [] };
  for (const server of chosenIn(file, text, names)) {
    if (!isWrapped(server.entry)) continue;
    plan.text = rewriteServer(formatOf(file), plan.text, server, unwrap(server.entry, file.client));
    plan.servers.push({ name: titleOf(server), fate: "will no longer go through the gateway" });
  }
  const wrappedIn = (each: string) => chosenIn(file, each, []).filter(({ entry }) => isWrapped(entry));
  const isAsBefore = original !== undefined && isDeepStrictEqual(wrappedIn(original), wrappedIn(plan.text));
  return isAsBefore ? { ...plan, text: original } : plan;
}
