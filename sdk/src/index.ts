export type { CallOptions, Context, EffectOptions, ReceivedMessage, Reconciled, StepContext } from "./agent/context.ts";
export { defineAgent } from "./agent/define.ts";
export type { Continuation, FunctionAgent, FunctionAgentDefinition, RunContext } from "./agent/function-agent.ts";
export type { LeaseDefinition, LeaseHandle } from "./agent/lease.ts";
export type { Agent, AgentDefinition, AgentOptions, AgentRef, Done, RunId } from "./agent/types.ts";
export { createClient } from "./client/client.ts";
export type { Client } from "./client/types.ts";
export { isInsideOperation } from "./execution/scope.ts";
export type { PausableFetchOptions } from "./fetch/options.ts";
export { createPausableFetch, pausableFetch } from "./fetch/pausable-fetch.ts";
export {
  type AsCallOptions,
  type AsEffectOptions,
  asCall,
  asEffect,
  currentCall,
  currentEffect,
} from "./function/wrappers.ts";
export type {
  Effect,
  Hold,
  Labels,
  Message,
  Page,
  Progress,
  Rule,
  RuleCondition,
  RuleTrial,
  Run,
  RunStatus,
  RunSummary,
  Scope,
  StreamItem,
  Trip,
  UsageReport,
} from "./protocol/index.ts";
export { maybePerformed, notPerformed, PausepointError } from "./support/errors.ts";
export { isPause } from "./support/pause-error.ts";
export type { WorkerOptions } from "./worker/options.ts";
export { createWorker, type Worker } from "./worker/worker.ts";
