import { Command } from "commander";
import { describeRefusal, problemsIn } from "@/lib/domain/shared/field-problems";
import { prefixOf } from "@/lib/domain/shared/project-path";
import { resolveTarget } from "@/sdk/src/http/target";
import { Transport } from "@/sdk/src/http/transport";
import { DEFAULT_PROJECT, PROJECT_HEADER } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import { Api } from "@/server/shared/api-client";
import { onlyOnce } from "./arguments";
import { whereItLooked } from "./coverage";
import { harmlessJson, type Line, Progress, print, tell } from "./terminal";

/** A script must be able to tell "the answer is no", such as a failed drill, from "the command did not work". */
export const exitCodes = { yes: 0, no: 1, error: 2, interrupted: 130 } as const;

export interface CommonOptions {
  url?: string;
  token?: string;
  project?: string;
  json?: boolean;
}

export interface Session {
  api: Api;
  /** The server's address. */
  url: string;
  /** The project that the command acts in. If it comes from the token, it is known only after the first answer. */
  project(): string;
  /** The address of a page of that project, or of another. */
  linkTo(path: string, project?: string): string;
  /** Shows nothing under --json. */
  progress: Pick<Progress, "show">;
  /** Adds a note to print if the command is interrupted or fails from here on, saying what continues on the server. */
  sayIfCutShort(words: string): void;
}

export interface Result {
  json: unknown;
  lines: Line[];
  /** Makes the exit code 1: the command worked, and its answer is no. */
  isNo?: boolean;
}

export function usageError(message: string): PausepointError {
  return new PausepointError("invalid_argument", message);
}

/** A command to paste, which acts in the same project as `api`. */
export function commandIn({ project }: Api, words: string): string {
  return `pausepoint ${words}${project ? ` --project ${project}` : ""}`;
}

export function operatorCommand(name: string, examples: string[]): Command {
  return new Command(name)
    .helpGroup("Commands for a running server:")
    .optionsGroup("Connection and output:")
    .option("--url <url>", "the server (default: PAUSEPOINT_URL, or else http://127.0.0.1:3000)")
    .option("--token <token>", "an API token (default: PAUSEPOINT_TOKEN, which other users of this machine cannot see)")
    .option(
      "--project <name>",
      "the project to act in (default: PAUSEPOINT_PROJECT, or else the token's own)",
      onlyOnce,
    )
    .option("--json", "print one JSON document")
    .optionsGroup("Options:")
    .addHelpText(
      "after",
      `\nExamples:\n${examples.map((example) => `  pausepoint ${name} ${example}`.trimEnd()).join("\n")}`,
    )
    .showHelpAfterError(`Run \`pausepoint ${name} --help\` for its options.`);
}

const SLOW_AFTER_MS = 2000;

/**
 * The transport retries a request for some seconds, so that a command survives a restart of the server. This one also
 * calls `onSlow` during that time, so that the person is told why nothing is happening. It notes the project that the
 * server chooses for a request that names none.
 */
class CommandTransport extends Transport {
  tokensProject = DEFAULT_PROJECT;
  onSlow = (): void => {};
  #timer: NodeJS.Timeout | undefined;

  override async open(request: Parameters<Transport["open"]>[0]): ReturnType<Transport["open"]> {
    this.#timer ??= setTimeout(() => this.onSlow(), SLOW_AFTER_MS).unref();
    const response = await super.open(request);
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!request.project) this.tokensProject = String(response.headers[PROJECT_HEADER] ?? DEFAULT_PROJECT);
    return response;
  }
}

function adviceFor({ status, code, message }: PausepointError, url: string): string {
  if (status === 401 && code !== "no_projects")
    return `${url} refused the token. It is wrong, has expired or has been revoked. Check --token or PAUSEPOINT_TOKEN, or make one at ${url}/tokens.`;
  if (code === "not_found" && message.startsWith("There is no project")) {
    return `${message} Check --project or PAUSEPOINT_PROJECT. \`pausepoint projects\` lists this token's.`;
  }
  if (code === "not_found" && message.startsWith("There is no route")) {
    return `${message} The server may be older than this command, or the URL may have a path too many.`;
  }
  if (code === "invalid_input" && message.includes("Unrecognized key"))
    return `The server is older than this command, and did nothing. It said: ${message}`;
  return message;
}

/** Whether the error is about something that another project may have. */
function isMissingFromProject(error: unknown): boolean {
  return (
    error instanceof PausepointError &&
    error.code === "not_found" &&
    !/^There is no (project|route)/.test(error.message)
  );
}

/** Connects, does the work, and prints its result or its error in the form asked for. */
export async function operate(options: CommonOptions, work: (session: Session) => Promise<Result>): Promise<void> {
  const progress = new Progress();
  const notesIfCutShort: string[] = [];
  let url = "";
  let transport: CommandTransport | undefined;
  let session: Session | undefined;
  process.once("SIGINT", () => {
    progress.clear();
    tell(notesIfCutShort);
    process.exit(exitCodes.interrupted);
  });

  try {
    if (!(options.token ?? process.env.PAUSEPOINT_TOKEN)?.trim()) {
      throw usageError("No token. Make one on the dashboard's Tokens page, then set PAUSEPOINT_TOKEN or pass --token.");
    }
    const { project: named, ...target } = resolveTarget(options);
    url = target.url;
    transport = new CommandTransport(target);
    transport.onSlow = () => {
      progress.clear();
      tell([`No answer from ${url} yet. Still trying.`]);
    };
    const project = () => named ?? transport?.tokensProject ?? DEFAULT_PROJECT;
    session = {
      api: new Api(transport, named),
      url,
      project,
      linkTo: (path, other = project()) => url + prefixOf(other) + path,
      progress: options.json ? { show() {} } : progress,
      sayIfCutShort: (words) => void notesIfCutShort.push(words),
    };
    const { json, lines, isNo } = await work(session);
    progress.clear();
    if (options.json) console.log(harmlessJson(json));
    else print(lines);
    process.exitCode = isNo ? exitCodes.no : exitCodes.yes;
  } catch (error) {
    progress.clear();
    const { code, message } =
      error instanceof PausepointError
        ? { code: error.code, message: adviceFor(error, url) }
        : { code: "internal", message: String(error instanceof Error ? error.stack : error) };
    const where = session && isMissingFromProject(error) ? await whereItLooked(session) : [];
    if (options.json) console.log(harmlessJson({ error: { code, message: [message, ...where].join(" ") } }));
    const isFromServer = error instanceof PausepointError && error.status !== undefined;
    const fields = isFromServer ? problemsIn(message) : [];
    tell([`error: ${describeRefusal({ message, fields })}`, ...where, ...notesIfCutShort]);
    process.exitCode = exitCodes.error;
  } finally {
    transport?.close();
  }
}

/** Gives the function that makes the subcommands of `parent`, such as `rules add`. */
export function subcommandsOf(parent: string): (name: string, examples: string[]) => Command {
  return (name, examples) => operatorCommand(`${parent} ${name}`, examples).name(name).helpGroup("Commands:");
}
