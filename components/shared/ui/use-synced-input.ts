import { useEffect, useRef } from "react";

/** Gives a ref for an input that shows `value`, except while it has the focus, so that typing is never overwritten. */
export function useSyncedInput(value: string) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return input;
}
