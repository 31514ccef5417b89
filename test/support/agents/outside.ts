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

/** A call's function, and a way to tell the test where the code has got to. */
export const read =
  (name: string) =>
  ({ signal } = {}) =>
    ask("GET", pathOf(name), signal);

export const write =
  (name: string) =>
  ({ idempotencyKey, signal } = {}) =>
    ask("POST", `${pathOf(name)}?key=${idempotencyKey}`, signal);

export const lookUp =
  (name: string) =>
  async ({ idempotencyKey }) =>
    (await ask("GET", `/seen/${name}?key=${idempotencyKey}`))
      ? { happened: true, result: "reconciled" }
      : { happened: false };
