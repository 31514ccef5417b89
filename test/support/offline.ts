/**
 * No test may reach a provider or a tracing service, whatever the developer's shell has set. Vitest's files share their
 * processes, so it loads this before each one: otherwise a test's `fetch` would depend on which file ran before it.
 */
for (const name of Object.keys(process.env))
  if (/^(OPENAI|LANGSMITH|LANGCHAIN|AI_GATEWAY)_/.test(name)) delete process.env[name];

/** A `data:` URL has no host. */
const hostsOnThisMachine = ["", "127.0.0.1", "localhost", "[::1]"];

globalThis.unguardedFetch ??= fetch;
globalThis.fetch = async (target, init) => {
  const { hostname } = new URL(target.url ?? target);
  if (!hostsOnThisMachine.includes(hostname)) throw new DOMException(`A test tried to reach ${hostname}`, "AbortError");
  return globalThis.unguardedFetch(target, init);
};
