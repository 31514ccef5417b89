// No test may reach a provider or a tracing service, whatever the developer's shell has set.
for (const name of Object.keys(process.env))
  if (/^(OPENAI|LANGSMITH|LANGCHAIN|AI_GATEWAY)_/.test(name)) delete process.env[name];
const anyFetch = fetch;
globalThis.fetch = async (target, init) => {
  const { hostname } = new URL(target.url ?? target);
  if (hostname !== "127.0.0.1") throw new DOMException(`A test tried to reach ${hostname}`, "AbortError");
  return anyFetch(target, init);
};
