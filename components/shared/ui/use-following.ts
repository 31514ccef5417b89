import { useEffect, useRef } from "react";

/** A ref for a field that is the viewer's while they type in it. Otherwise it follows `value`. */
export function useFollowing(value: string) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return input;
}
