/** Adds the hook to a coding agent's settings, and takes it out again. Both programs keep hooks in the same shape. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type CredentialsOptions, keepCredentials } from "@/attach/credentials";
import { tryOutCredentials } from "@/attach/credentials/try-out";
import { changeFile } from "@/attach/files/change";
import { parseJson, removeJson, setJson } from "@/attach/files/json";
import type { ChangeOptions } from "@/attach/files/options";
import { commandToPaste, shellCommand, thisProgram } from "@/attach/files/program";
import { UnreadableFile } from "@/attach/files/text-file";
import { parseArguments } from "./hook/arguments";
import { type ProgramName, programTitles } from "./programs/names";
import { fieldOf, type Program } from "./programs/program";

export interface InstallOptions extends CredentialsOptions, ChangeOptions {
  scope: "user" | "project";
  agent: string;
  wait: string;
  readOnly?: string[];
}

/** The hook names this machine's paths, so in a project it goes in the file that Claude Code keeps out of git. */
function settingsPath(name: ProgramName, scope: InstallOptions["scope"]): string {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  if (scope === "project") return resolve(name === "codex" ? ".codex/hooks.json" : ".claude/settings.local.json");
  if (name === "codex") return resolve(CODEX_HOME || join(homedir(), ".codex"), "hooks.json");
  return resolve(CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json");
}

/** How much longer than its own wait the program gives a hook. */
const SPARE_SECONDS = 60;
const REPORT_SECONDS = 30;
/** The most that Codex allows for these. */
const LEAVING = { events: ["SessionEnd", "Interrupt"], seconds: 3 };

/**
 * The shell sets the exit code too. So if Node.js or this program has been moved, or dies before it can answer, a tool is
 * still blocked, and no other event is.
 */
function handlersOf(program: Program, command: string, waitMs: number): [event: string, handler: object][] {
  const gate = {
    type: "command",
    command: `${command} || exit 2`,
    timeout: waitMs / 1000 + SPARE_SECONDS,
    onFailure: "block",
    statusMessage: "Waiting for Pausepoint",
  };
  const report = (event: string) => ({
    type: "command",
    command: `${command} || exit 1`,
    timeout: LEAVING.events.includes(event) ? LEAVING.seconds : REPORT_SECONDS,
  });
  const events = [...program.gateEvents, ...program.reportEvents];
  return events.map((event) => [event, program.gateEvents.includes(event) ? gate : report(event)]);
}

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

type Place = ["hooks", event: string, group: number, "hooks", handler: number];

/** Where an earlier install left its handlers, wherever the program was then. */
function placesOfOurs(text: string | undefined, name: ProgramName): Place[] {
  const ours = new RegExp(` hook ${name} --agent .*--credentials `, "s");
  return Object.entries(parseJson(text).hooks ?? {}).flatMap(([event, groups]) =>
    listIn(groups).flatMap((group, groupAt) =>
      listIn(fieldOf(group, "hooks")).flatMap((handler, at): Place[] =>
        ours.test(String(fieldOf(handler, "command"))) ? [["hooks", event, groupAt, "hooks", at]] : [],
      ),
    ),
  );
}

function valueAt(text: string | undefined, path: (string | number)[]): unknown {
  return path.reduce<unknown>((value, key) => fieldOf(value, String(key)), parseJson(text));
}

/** Removes a handler, and the group, the event and `hooks` if it was all that they held. */
function remove(text: string, place: Place): string {
  const [, event, group] = place;
  const isAlone = (...path: (string | number)[]) => Object.keys(Object(valueAt(text, path))).length === 1;
  if (!isAlone("hooks", event, group, "hooks")) return removeJson(text, place);
  if (!isAlone("hooks", event)) return removeJson(text, ["hooks", event, group]);
  return removeJson(text, isAlone("hooks") ? ["hooks"] : ["hooks", event]);
}

/** A handler is replaced where it stands, because Codex remembers its trust in other hooks by their places. */
function withHandlers(file: string | undefined, name: ProgramName, handlers: [string, object][]): string | undefined {
  let text = file;
  for (const [event, handler] of handlers) {
    const places = placesOfOurs(text, name).filter((place) => place[1] === event);
    // Under a matcher, it would miss tools.
    const place = places.find(([, , group]) => !valueAt(text, ["hooks", event, group, "matcher"]));
    if (!place) text = setJson(text, ["hooks", event, -1], { hooks: [handler] });
    else if (JSON.stringify(valueAt(text, place)) !== JSON.stringify(handler)) text = setJson(text, place, handler);
    for (const other of places.toReversed()) if (other !== place) text = remove(text ?? "", other);
  }
  return text;
}

/** Our parser takes more than the programs do. They ignore a file that they cannot read, and so would run no hook. */
function requireReadable(name: ProgramName, text: string | undefined, hasByteOrderMark: boolean): void {
  const ignored = (fault: string) => new UnreadableFile(`${programTitles[name]} ignores it, because it has ${fault}`);
  if (name === "codex" && hasByteOrderMark) throw ignored("a byte order mark");
  try {
    JSON.parse(text?.trim() || "{}");
  } catch {
    throw ignored("a comment or a trailing comma");
  }
}

const TRUST_WARNING =
  "NOT ATTACHED YET: Codex skips a new or changed hook, without a warning, until you trust it. Start codex, type /hooks, and trust each of these hooks.";

export async function install(name: ProgramName, options: InstallOptions): Promise<void> {
  const { path: credentials, save, target } = keepCredentials(options);
  const readOnly = (options.readOnly ?? []).flatMap((tool) => ["--read-only", tool]);
  const args = [name, "--agent", options.agent, "--wait", options.wait, ...readOnly, "--credentials", credentials];
  const { program, waitMs } = parseArguments(args);
  const handlers = handlersOf(program, shellCommand([...thisProgram(), "hook", ...args]), waitMs);
  const path = settingsPath(name, options.scope);
  const notes = [`The hook asks ${target.url}. Its token is kept in ${credentials}.`];
  const outcome = await changeFile(
    {
      path,
      edit(text, hasByteOrderMark) {
        if (parseJson(text).disableAllHooks) notes.push("This file sets disableAllHooks, so the hook will not run.");
        requireReadable(name, text, hasByteOrderMark);
        return withHandlers(text, name, handlers);
      },
      notes: () => notes,
      beforeWrite: save,
    },
    options,
  );
  if (outcome === "shown" || outcome === "declined") return;
  // The settings may be in place while the file that they name has been deleted.
  if (outcome === "unchanged" && !options.dryRun) save();
  console.log(outcome === "written" ? `Added the hook to ${path}.` : `The hook is already in ${path}.`);
  if (name === "codex" && outcome === "written") console.log(TRUST_WARNING);
  console.log(`Restart ${programTitles[name]}. To prove that the hook works, run:`);
  console.log(`  ${commandToPaste("attach", name, "--check")}`);
  await tryOutCredentials(target, [options.agent]);
}

export async function uninstall(name: ProgramName, options: InstallOptions): Promise<void> {
  const path = settingsPath(name, options.scope);
  const edit = (text: string | undefined) => text && placesOfOurs(text, name).reduceRight(remove, text);
  const outcome = await changeFile({ path, edit }, options);
  if (outcome === "unchanged") console.log(`The hook is not in ${path}.`);
  if (outcome !== "written") return;
  console.log(`Removed the hook from ${path}. Its credentials file stays, since other attachments may use it.`);
  if (name === "codex") console.log("Hooks that came after it have moved. See in /hooks that Codex still trusts them.");
}
