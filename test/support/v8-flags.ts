/**
 * Optimising PGlite's WebAssembly costs each process seconds, which a test's few queries never win back. The tests'
 * global set-up asks for this; the benchmark and the chaos run do not.
 */
export function v8Flags(): string[] {
  return process.env.PAUSEPOINT_TEST_SHORT_LIVED ? ["--liftoff-only"] : [];
}
