import { defineAgent } from "pausepoint/sdk";

export const named = (name: string) => `${process.env.PREFIX}.${name}`;

/** An agent whose state is its input, unless it says otherwise. */
export function agent(name: string, step, options = {}) {
  return defineAgent({ name: named(name), init: (input) => input ?? {}, retry: { backoffMs: 10 }, step, ...options });
}

export async function ask(method: string, path: string, signal?: AbortSignal) {
  const response = await fetch(`${process.env.OUTSIDE_URL}${path}`, { method, signal });
  if (!response.ok) throw new Error(`${path.split("?")[0]} answered ${response.status}`);
  return response.json();
}

const pathOf = (name: string) => `/do/${encodeURIComponent(name)}`;

/** Gives a function that sends a GET of this name to the test's `outside`, which counts it and can stall it. */
export const read =
  (name: string) =>
  ({ signal } = {}) =>
    ask("GET", pathOf(name), signal);

/** Like `read`, but a POST that carries the effect's idempotency key. */
export const write =
  (name: string) =>
  ({ idempotencyKey, signal } = {}) =>
    ask("POST", `${pathOf(name)}?key=${idempotencyKey}`, signal);

/** An effect's `reconcile`: asks `outside` whether a `write` with this key arrived. */
export const lookUp =
  (name: string) =>
  async ({ idempotencyKey }) =>
    (await ask("GET", `/seen/${name}?key=${idempotencyKey}`))
      ? { happened: true, result: "reconciled" }
      : { happened: false };
