import type { RunId } from "../agent/types.ts";
import { resolveTarget, SERVER_OPTIONS, type ServerOptions } from "../http/target.ts";
import { Transport } from "../http/transport.ts";
import { type Effect, fromJson, type Message, type Page, type Rule, type Run, toJson } from "../protocol/index.ts";
import { checkOptionNames } from "../support/checks.ts";
import { traceContextOf } from "../tracing/propagation.ts";
import { Api, path } from "./api.ts";
import { awaitResult, decodeResult, decodeUnlessWithheld } from "./result.ts";
import { readStream } from "./stream.ts";
import type { Client, ResultOptions } from "./types.ts";

export function createClient(server: ServerOptions = {}): Client {
  checkOptionNames("The options of createClient", server, SERVER_OPTIONS);
  const transport = new Transport(resolveTarget(server));
  const api = new Api(transport);
  const get: Client["get"] = async (runId, options) => decodeRun(await api.get(path`/runs/${runId}`, options));

  return {
    get,

    async start(agent, input, options = {}) {
      const name = typeof agent === "string" ? agent : agent?.name;
      // A server of version 0.1.0 refuses a field that it does not know, so the default is not sent.
      const ifHeld = options.ifHeld === "queue" ? undefined : options.ifHeld;
      const body = { agent: name, input: optionalJson(input, "input"), labels: options.labels, ifHeld };
      return decodeRun(await api.post("/runs", body, options, traceContextOf()));
    },

    list: async ({ signal, topLevel, repeating, ...query } = {}) =>
      api.get(
        "/runs",
        { signal },
        { ...query, topLevel: topLevel ? "true" : undefined, repeating: repeating ? "true" : undefined },
      ),

    result: async <Result>(runId: RunId<Result>, options: ResultOptions = {}) =>
      decodeResult(
        runId,
        await awaitResult(runId, (signal) => api.get(path`/runs/${runId}`, { signal }), options),
      ) as Result,

    stream: (runId, options) => readStream(transport, runId, options),

    pause: async (scope, options = {}) =>
      api.post(
        "/holds",
        { scope, reason: shortened(options.reason), endsAt: options.endsAt, locked: options.locked },
        options,
      ),

    hold: async (holdId, options) => api.get(path`/holds/${holdId}`, options),

    async resume(holdId, options = {}) {
      // A misspelt `runIds` would release every run.
      checkOptionNames("The options of resume", options, [
        "runIds",
        "runsPerSecond",
        "clearEndTime",
        "reason",
        "idempotencyKey",
        "signal",
      ]);
      const { runIds, runsPerSecond, clearEndTime, reason } = options;
      return api.post(path`/holds/${holdId}/release`, { runIds, runsPerSecond, clearEndTime, reason }, options);
    },

    kill: async (runId, options) =>
      decodeRun(await api.post(path`/runs/${runId}/kill`, { reason: shortened(options?.reason) }, options)),

    retry: async (runId, options) =>
      decodeRun(await api.post(path`/runs/${runId}/retry`, { reason: options?.reason }, options)),

    async send(runId, body, options) {
      const fields = { body: toJson(body, { path: "body" }) };
      const message = await api.post<Message>(path`/runs/${runId}/messages`, fields, options);
      return { ...message, body: fromJson(message.body) };
    },

    async effects(runId, { signal, ...query } = {}) {
      const page = await api.get<Page<Effect>>(path`/runs/${runId}/effects`, { signal }, query);
      return { ...page, items: page.items.map(decodeEffect) };
    },

    async resolve(runId, effectId, verdict, options) {
      const result = optionalJson("result" in verdict ? verdict.result : undefined, "result");
      const route = path`/runs/${runId}/effects/${effectId}/resolve`;
      return decodeEffect(
        await api.post(route, { happened: verdict.happened, result, attempts: verdict.attempts }, options),
      );
    },

    async reject(runId, effectId, options) {
      const route = path`/runs/${runId}/effects/${effectId}/reject`;
      return decodeEffect(await api.post(route, { reason: options?.reason }, options));
    },

    usage: async ({ signal, ...query } = {}) => api.get("/usage", { signal }, query),

    rules: async (options) => (await api.get<{ items: Rule[] }>("/rules", options)).items,

    createRule: async (rule, options) => api.post("/rules", rule, options),

    editRule: async (ruleId, changes, options) => api.command("PATCH", path`/rules/${ruleId}`, changes, options),

    async deleteRule(ruleId, options) {
      await api.command("DELETE", path`/rules/${ruleId}`, undefined, options);
    },

    tryRule: async ({ scope, when }, { withinMs, ...options } = {}) =>
      api.post("/rules/try", { scope, when, withinMs }, options),

    trips: async ({ signal, ...query } = {}) => api.get("/trips", { signal }, query),

    async resumeTrip(tripId, options = {}) {
      // A misspelt `limit` would resume the run without it.
      checkOptionNames("The options of resumeTrip", options, ["limit", "except", "reason", "idempotencyKey", "signal"]);
      const { limit, except, reason } = options;
      return api.post(path`/trips/${tripId}/resume`, { limit, except, reason }, options);
    },
  };
}

function optionalJson(value: unknown, name: string): unknown {
  return value === undefined ? undefined : toJson(value, { path: name });
}

function decodeRun(run: Run): Run {
  return { ...run, input: decodeUnlessWithheld(run.input), result: decodeUnlessWithheld(run.result) };
}

function decodeEffect(effect: Effect): Effect {
  return { ...effect, details: decodeUnlessWithheld(effect.details) };
}

/** The server keeps the first 2,000 characters of a reason to stop, but refuses a body of many megabytes unread. */
function shortened(reason: string | undefined): string | undefined {
  return typeof reason === "string" && reason.length > 10_000 ? reason.trim().slice(0, 10_000) : reason;
}
