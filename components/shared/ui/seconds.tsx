import type { ComponentProps } from "react";
import { Input } from "./field";

export const toSeconds = (ms: number): string => String(ms / 1000);
export const toMs = (seconds: string): number => Math.round(Number(seconds) * 1000);

export function SecondsInput(props: ComponentProps<"input">) {
  return <Input type="number" inputMode="decimal" min={0.001} step={0.001} required {...props} />;
}
