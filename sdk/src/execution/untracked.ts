import { subscribe } from "node:diagnostics_channel";
import type { ClientRequest } from "node:http";
import type { Note, RunRef } from "../protocol/index.ts";
import { now } from "../support/time.ts";
import { isSpanExport } from "../tracing/context.ts";
import { currentScope } from "./scope.ts";
import type { Warn } from "./warnings.ts";

const READING_METHODS = new Set(["GET", "HEAD", "OPTIONS", "TRACE"]);
const MOST_REPORTS = 100;
/**
 * Code that keeps running after its execution stopped may go on writing. That is reported repeatedly, so that a hold
 * placed later learns of it too.
 */
const REPORT_LEAK_EVERY_MS = 1000;

/** Reports the writing HTTP requests that one execution's code makes outside any operation. */
export class WriteWatch {
  afterStop = false;
  isUnwinding = false;
  readonly #ref: RunRef;
  readonly #ignoreHosts: readonly string[];
  readonly #note: (note: Note) => void;
  readonly #warn: Warn;
  readonly #reportedAt = new Map<string, number>();

  constructor(ref: RunRef, ignoreHosts: readonly string[], note: (note: Note) => void, warn: Warn) {
    this.#ref = ref;
    this.#ignoreHosts = ignoreHosts;
    this.#note = note;
    this.#warn = warn;
    listen();
  }

  record(method: string, origin: URL): void {
    if (this.#ignoreHosts.some((pattern) => matches(pattern.toLowerCase(), origin))) return;
    if (this.isUnwinding) this.#warn("work_while_unwinding", `send ${method} ${origin.host}`);
    const { afterStop } = this;
    const identity = `${method} ${origin.host} ${afterStop}`;
    const reportedAt = this.#reportedAt.get(identity);
    const isDue =
      reportedAt === undefined
        ? this.#reportedAt.size < MOST_REPORTS
        : afterStop && now() - reportedAt >= REPORT_LEAK_EVERY_MS;
    if (!isDue) return;
    this.#reportedAt.set(identity, now());
    this.#note({ type: "untracked_write", ...this.#ref, method, host: origin.host, afterStop });
  }
}

function matches(pattern: string, { host, hostname }: URL): boolean {
  if (pattern.startsWith("*.")) return hostname.endsWith(pattern.slice(1));
  return pattern === host || pattern === hostname;
}

let listening = false;

function listen(): void {
  if (listening) return;
  listening = true;
  subscribe("undici:request:create", (message) => {
    const { method, origin, path } = (message as { request: { method: string; origin: string | URL; path: string } })
      .request;
    const watch = watchFor(method, path);
    if (watch && !startedByPool()) report(watch, method, String(origin));
  });
  subscribe("http.client.request.start", (message) => {
    const { request } = message as { request: ClientRequest };
    const watch = watchFor(request.method, request.path);
    if (watch) report(watch, request.method, `${request.protocol}//${request.getHeader("host") ?? request.host}`);
  });
}

function watchFor(method: string, path: string): WriteWatch | undefined {
  // An exporter sends every run's spans, in the scope of whichever code happened to end the first of them.
  if (isSpanExport(path)) return undefined;
  const scope = currentScope();
  return scope?.operation === undefined && !READING_METHODS.has(method.toUpperCase()) ? scope?.watch : undefined;
}

/** An exception in a subscriber would be uncaught, and end the user's process. */
function report(watch: WriteWatch, method: string, origin: string): void {
  if (URL.canParse(origin)) watch.record(method.toUpperCase(), new URL(origin));
}

/**
 * An undici pool with a limit on its connections starts a queued request when one drains, in the scope of whoever
 * opened that connection. Nothing says whose request it is, so it is better missed than blamed on the wrong run.
 */
function startedByPool(): boolean {
  const limit = Error.stackTraceLimit;
  Reflect.set(Error, "stackTraceLimit", 20);
  const { stack } = new Error();
  Reflect.set(Error, "stackTraceLimit", limit);
  return /\b(?:onDrain|kOnDrain|emitDrain)\b.*undici/.test(String(stack));
}
