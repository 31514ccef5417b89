import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const valuesOf = (attributes = []) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Receives OTLP over HTTP, in its JSON form, and keeps the spans. */
export async function startCollector() {
  const spans = [];
  const server = createServer(async (request, response) => {
    const { resourceSpans } = await json(request);
    for (const { scopeSpans } of resourceSpans) {
      for (const span of scopeSpans.flatMap(({ spans }) => spans)) {
        spans.push({ ...span, attributes: valuesOf(span.attributes), events: span.events.map(({ name }) => name) });
      }
    }
    response.setHeader("content-type", "application/json").end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const inTrace = (traceId: string) => spans.filter((span) => span.traceId === traceId);

  /** One line for each span: its ancestors' names and its own. A parent that never arrived is shown as "?". */
  function pathsIn(traceId: string) {
    const byId = new Map(inTrace(traceId).map((span) => [span.spanId, span]));
    const pathOf = (span) => {
      if (!span) return "?";
      const name = span.name.replace(/ s[\da-f]{8}\./, " ");
      return span.parentSpanId ? `${pathOf(byId.get(span.parentSpanId))} > ${name}` : name;
    };
    return inTrace(traceId).map(pathOf).sort();
  }

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    spans,
    inTrace,
    pathsIn,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
