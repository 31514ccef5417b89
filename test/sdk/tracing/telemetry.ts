/** What an application sets up for OpenTelemetry. Nothing in it knows of Pausepoint. */
import "../adapters/support/require";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { HttpInstrumentation } from "@opentelemetry/instrumentation-http";
import { UndiciInstrumentation } from "@opentelemetry/instrumentation-undici";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";

const exporter = new OTLPTraceExporter({ url: `${process.env.COLLECTOR_URL}/v1/traces` });
const processor = new BatchSpanProcessor(exporter, { scheduledDelayMillis: Number(process.env.EXPORT_EVERY_MS) });
new NodeTracerProvider({ spanProcessors: [processor] }).register();
new UndiciInstrumentation();
new HttpInstrumentation();
// The instrumentation patches a module when that is required.
require("node:http");
