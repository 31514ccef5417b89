/** The files that are generated from lib/contract, for code that must not load zod. */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { compile, type JSONSchema } from "json-schema-to-typescript";
import { z } from "zod";
import * as batch from "@/lib/contract/engine/batch";
import * as effects from "@/lib/contract/engine/effects";
import * as holds from "@/lib/contract/engine/holds";
import * as messages from "@/lib/contract/engine/messages";
import * as pauses from "@/lib/contract/engine/pauses";
import * as rules from "@/lib/contract/engine/rules";
import * as runs from "@/lib/contract/engine/runs";
import * as settings from "@/lib/contract/engine/settings";
import * as streams from "@/lib/contract/engine/streams";
import * as usage from "@/lib/contract/engine/usage";
import * as protocol from "@/lib/contract/engine/worker-protocol";
import { operations } from "@/lib/contract/operations";
import { actor, pageOf } from "@/lib/contract/shared/answers";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** The SDK's wire types, by name. A schema that is not listed here is written out wherever it is used. */
const sdkTypes: Record<string, z.ZodType> = {
  ActorRef: actor,
  Page: pageOf(z.unknown().meta({ tsType: "Item" })),
  Budget: settings.budget,
  AgentSettings: settings.agentSettings,

  Run: runs.run,
  RunSummary: runs.runSummary,
  RunStatus: runs.runStatus,
  Labels: runs.runLabels,
  Blocker: runs.blocker,
  BlockerCode: runs.blockerCode,
  Doubt: runs.doubt,
  DoubtKind: runs.doubtKind,
  InFlight: runs.inFlight,
  Pause: pauses.pause,
  DrainWait: pauses.drainWait,
  PauseOutcome: pauses.pauseOutcome,
  ResumeOutcome: pauses.resumeOutcome,
  Hold: holds.hold,
  HoldCounts: holds.holdCounts,
  CriticalRun: holds.criticalRun,
  Scope: holds.scope,
  Effect: effects.effect,
  EffectStatus: effects.effectStatus,
  Usage: usage.usage,
  UsageReport: usage.usageReport,
  Loop: usage.loop,
  Rule: rules.rule,
  RuleCondition: rules.ruleCondition,
  RuleTrial: rules.ruleTrial,
  Trip: rules.trip,
  Message: messages.message,
  StreamItem: streams.streamItem,

  Registration: protocol.registration,
  AgentDeclaration: protocol.agentDeclaration,
  Connection: protocol.connection,
  Heartbeat: protocol.heartbeat,
  HeartbeatAnswer: protocol.heartbeatAnswer,
  WorkerMessage: protocol.workerMessage,
  Assignment: protocol.assignment,
  Chain: protocol.chain,
  OperationKind: protocol.operationKind,
  SettledOperation: protocol.settledOperation,
  UnknownEffect: protocol.unknownEffect,
  Lease: protocol.lease,
  LeaseTask: protocol.leaseTask,
  RestoreCheck: protocol.restoreCheck,
  RestoreAnswer: protocol.restoreAnswer,

  Batch: batch.batch,
  RunBatch: batch.runBatch,
  RunRef: batch.runRef,
  Item: batch.item,
  Note: batch.note,
  BatchAnswer: batch.batchAnswer,
  RunAnswer: batch.runAnswer,
  Answer: batch.itemAnswer,
  Encoded: batch.encoded,
  Outcome: batch.outcome,
  Delta: batch.delta,
  DeltaPart: batch.deltaPart,
  Progress: batch.progress,
  ErrorSummary: batch.errorSummary,
  TokenUsage: batch.tokenUsage,
  TraceContext: batch.traceContext,
  StopTiming: batch.stopTiming,
  RevokeReason: batch.revokeReason,
};

/** The generator drops the description of a union's member, so it is put on the member's `type` field. */
function describeMember({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  const { description, properties } = jsonSchema;
  if (description && typeof properties?.type === "object") properties.type = { ...properties.type, description };
}

/** One JSON Schema whose definitions are the SDK's types. */
function sdkSchema(): JSONSchema {
  // zod makes a definition of each schema that has an `id`, so the SDK's names stand in for the OpenAPI document's.
  const names = new Map(Object.entries(sdkTypes).map(([name, schema]) => [schema as z.core.$ZodType, name]));
  const metadata = z.registry<z.GlobalMeta>();
  metadata.get = (schema) => {
    const { id: _, "x-extensible-enum": codes, ...meta } = z.globalRegistry.get(schema) ?? {};
    return {
      // The generator would take a schema that has only a description for an object.
      ...(schema instanceof z.ZodUnknown && { tsType: "unknown" }),
      ...meta,
      ...(Array.isArray(codes) && { enum: codes }),
      ...(names.has(schema) && { id: names.get(schema) }),
    };
  };
  return z.toJSONSchema(z.object(sdkTypes), {
    target: "draft-7",
    io: "input",
    metadata,
    override: describeMember,
  }) as JSONSchema;
}

/** The generator gives every comment three lines, and never wraps one. */
function docComment(text: string): string {
  const lines = text.match(/\S.{0,104}(?= |$)/g) ?? [];
  return lines.length === 1 ? `/** ${text} */` : `/**\n${lines.map((line) => ` * ${line}\n`).join("")} */`;
}

async function sdkTypesSource(): Promise<string> {
  const options = { bannerComment: "", format: false, additionalProperties: false, ignoreMinAndMaxItems: true };
  const source = await compile(sdkSchema(), "Root", options);
  return source
    .replace(/^export interface Root \{[^}]*\}\n/m, "")
    .replace("interface Page ", "interface Page<Item> ")
    .replace(/\/\*\*\n \* (.*)\n \*\//g, (_, text) => docComment(text))
    .replace(/(?:\/\*\*(?:[^*]|\*(?!\/))*\*\/\n)?^export /gm, "\n$&");
}

function routesSource(): string {
  const routes = Object.entries(operations).map(([name, { route }]) => [name, route]);
  return `export const routes = ${JSON.stringify(Object.fromEntries(routes), null, 2)} as const;`;
}

function finish(path: string, source: string): [string, string] {
  const input = `// Generated from lib/contract by \`npm run contract\`. Do not edit.\n\n${source}`;
  const format = ["node_modules/@biomejs/biome/bin/biome", "format", `--stdin-file-path=${path}`];
  return [path, execFileSync(process.execPath, format, { cwd: root, input, encoding: "utf8" })];
}

/** What each file should hold, by its path from the root of the checkout. */
export async function contractFiles(): Promise<[path: string, source: string][]> {
  return [
    finish("sdk/src/protocol/types.generated.ts", await sdkTypesSource()),
    finish("lib/contract/routes.generated.ts", routesSource()),
  ];
}
