// The adapter's files import `ai` as a namespace. A named import that an old release lacks would fail before the check
// of its version could say what is wrong.
import * as ai from "ai";

/**
 * The major version of the AI SDK that is loaded, also in a bundle. Each has its own specification of models, to which
 * it converts any model that it wraps: AI SDK 6 has v3, and 7 has v4.
 */
export function majorVersion(): number {
  const model = { specificationVersion: "v3" } as Parameters<typeof ai.wrapLanguageModel>[0]["model"];
  return (
    Number(
      ai.wrapLanguageModel({ model, middleware: [{ specificationVersion: "v3" }] }).specificationVersion.slice(1),
    ) + 3
  );
}

export function isSix(): boolean {
  return majorVersion() === 6;
}

/** The first type under AI SDK 6, and the second under 7. */
export type ByRelease<Six, Seven> = "runtimeContext" extends keyof ai.StepResult<ai.ToolSet> ? Seven : Six;
