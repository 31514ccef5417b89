/**
 * OpenTelemetry's `Context`. It is stated here so that the declarations of the rest of the SDK compile where
 * `@opentelemetry/api` is not installed.
 */
export interface Context {
  getValue(key: symbol): unknown;
  setValue(key: symbol, value: unknown): Context;
  deleteValue(key: symbol): Context;
}
