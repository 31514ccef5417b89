import { unstable_isUnrecognizedActionError as isUnrecognizedAction } from "next/navigation";
import type { FieldProblem } from "@/lib/contract/shared/answers";
import { ApiError } from "./api";

export type ActionResult<Answer> =
  { ok: true; answer: Answer } | { ok: false; code: string; message: string; fields?: FieldProblem[] };

/** A server action from lib/actions. */
export type Action<Input, Answer> = (input: Input, idempotencyKey: string) => Promise<ActionResult<Answer>>;

const ACTION_TIMEOUT_MS = 20_000;
const FALLBACK_AFTER_MS = 500;

/** Each build gives its server actions new ids, so the server does not know those of a page from before a deploy. */
class OutdatedPageError extends Error {}

const noAnswer = () => new ApiError("unreachable", "The server did not answer.");

let actionsUnderWay = 0;

/** Calls a server action, and resolves to its answer. It rejects after `ACTION_TIMEOUT_MS` at the latest. */
export async function callAction<Answer>(call: () => Promise<ActionResult<Answer>>): Promise<Answer> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      unblockActionQueue();
      reject(noAnswer());
    }, ACTION_TIMEOUT_MS);
  });
  actionsUnderWay++;
  try {
    const result = await Promise.race([call().catch(explainThrown), timeout]);
    if (!result.ok) throw new ApiError(result.code, result.message, result.fields);
    return result.answer;
  } finally {
    actionsUnderWay--;
    clearTimeout(timer);
  }
}

/**
 * Next sends server actions one at a time and cannot cancel one, so an action that hangs would hold up every later
 * command, which could then arrive long after the page had reported it as failed. Next does stop waiting for an action
 * when the address changes, and replacing the address with itself counts as a change.
 */
function unblockActionQueue(): void {
  history.replaceState(null, "", location.href);
}

function explainThrown(thrown: unknown): never {
  if (isUnrecognizedAction(thrown)) throw new OutdatedPageError();
  throw parseErrorBody(thrown instanceof Error ? thrown.message : "") ?? noAnswer();
}

/** When the server turns a request away before it reaches the action, Next throws the answer's body as a message. */
function parseErrorBody(body: string): ApiError | undefined {
  try {
    const { code, message } = JSON.parse(body).error;
    return new ApiError(code, message);
  } catch {
    return undefined;
  }
}

/**
 * For Pause and Kill, which must get through even when a server action cannot. The same command also goes to the HTTP
 * API: at once if the action has to queue behind another, and otherwise when the action fails or is slow. Both must use
 * one idempotency key, which makes them one command. The first answer wins.
 */
export function raceActionAgainstHttp<Answer>(
  byAction: () => Promise<ActionResult<Answer>>,
  byHttp: () => Promise<Answer>,
): Promise<Answer> {
  return new Promise((resolve, reject) => {
    let sentByHttp = false;
    const fallBack = () => {
      if (!sentByHttp) byHttp().then(resolve, reject);
      sentByHttp = true;
    };
    if (actionsUnderWay > 0) fallBack();
    const timer = setTimeout(fallBack, FALLBACK_AFTER_MS);
    callAction(byAction)
      .then(resolve, (error) => (isRefusal(error) ? reject(error) : fallBack()))
      .finally(() => clearTimeout(timer));
  });
}

/** True if the server considered the command and said no. After any other failure it may have been carried out. */
export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && error.isRefusal;
}

/** Why a command failed. `message` says all of it, and `fields` lets a form say it field by field. */
export interface Failure {
  message: string;
  fields: FieldProblem[];
}

export function failureOf(error: unknown): Failure {
  return { message: describeFailure(error), fields: isRefusal(error) ? error.fields : [] };
}

export function describeFailure(error: unknown): string {
  if (isRefusal(error)) return error.message;
  if (error instanceof OutdatedPageError) {
    return "Pausepoint has been updated, and this page is too old to send that command. Reload the page. What you have typed is kept, apart from passwords and secrets.";
  }
  // The API's own advice on retrying is meant for programs.
  const cause = error instanceof ApiError ? error.message.replace(/ Try again.*/, "") : "Something went wrong.";
  return `${cause} The command may not have arrived. Try again.`;
}
