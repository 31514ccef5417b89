import { decodeFailure } from "../execution/failure.ts";
import { type CurrentStep, currentStep } from "../execution/scope.ts";
import { checkFunction, checkOptionNames } from "../support/checks.ts";
import { isPause, pauseError } from "../support/pause-error.ts";
import { Delivery } from "./delivery.ts";
import { fetchLive } from "./live.ts";
import type { PausableFetchOptions } from "./options.ts";
import { followsPausedTool, passOnPause } from "./pausing.ts";
import { asCallResult, type Recording, recordingIn, recordingInError } from "./recording.ts";
import { replay } from "./replay.ts";
import { type FetchInput, modelOf, type ReadRequest, readRequest } from "./request.ts";

/** These URLs hold their own content. Clients fetch one to test their `fetch`, but only once in each process. */
const LOCAL_URL = /^(data|blob):/i;

/** Makes a `pausableFetch` with options. */
export function createPausableFetch(options: PausableFetchOptions = {}): typeof fetch {
  checkOptionNames("The options of createPausableFetch", options, ["fetch", "identity"]);
  // The global is read now, so that the result may itself be installed as the global.
  const { fetch: send = globalThis.fetch, identity = (asked) => asked } = options;
  checkFunction("fetch of createPausableFetch", send);
  checkFunction("identity of createPausableFetch", identity);

  return async (input: FetchInput, init) => {
    const step = currentStep();
    if (!step || LOCAL_URL.test(input instanceof Request ? input.url : String(input))) return send(input, init);
    if (step === "ended") return new Promise(() => {});
    const reading = readRequest(input, init ?? {});
    const request = reading instanceof Promise ? await reading : reading;
    return fetchAsCall(send, step, step.keyFor("call", "fetch", identity({ ...request.asked })), request);
  };
}

/**
 * A `fetch` for requests that are safe to repeat, such as a model's. In a run each request is a call: its response is
 * journalled, and a pause aborts it. Outside a run, and inside another operation, it only fetches.
 */
export const pausableFetch: typeof fetch = /* @__PURE__ */ createPausableFetch();

function fetchAsCall(send: typeof fetch, step: CurrentStep, key: string, request: ReadRequest): Promise<Response> {
  const { ctx, previews } = step;
  const delivery = new Delivery(request, key, previews);
  const exchange = { key, request, delivery, previews };
  step.askAgainOnRetry();

  const outcome = previews.recorded(key);
  const recorded = outcome && recordingIn(outcome);
  const show = recorded && replay(recorded, exchange, ctx);
  const settle = ({ error }: Recording) => {
    // Code that the step left reading has nobody to catch its errors.
    if (previews.finished) return;
    show?.();
    delivery.settle(error === undefined ? "complete" : { error: decodeFailure(error) });
  };

  const model = recorded ? undefined : modelOf(request.asked);
  if (model && followsPausedTool(step)) {
    passOnPause(step, delivery, request, pauseError());
    return delivery.response;
  }

  // A path is never shown, because some services put a credential in it.
  const label = model ?? `${request.asked.method} ${new URL(request.asked.url).host}`;
  const perform = async ({ signal }: { signal: AbortSignal }) => asCallResult(await fetchLive(send, exchange, signal));
  ctx.call(key, perform, { label, model, usage: ({ usage }) => usage }).then(settle, (error) => {
    const recording = recordingInError(error);
    if (recording) settle(recording);
    else if (isPause(error)) passOnPause(step, delivery, request, error);
    else delivery.fail(error);
  });
  return delivery.response;
}
