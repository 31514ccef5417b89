"use client";

import { clsx } from "clsx";
import { Search } from "lucide-react";
import { useEffect, useRef } from "react";
import { Input } from "./field";
import { Form } from "./form";
import { useSyncedInput } from "./use-synced-input";

const TYPING_MS = 200;

interface SearchBoxProps {
  label: string;
  placeholder: string;
  value: string;
  className: string;
  /** Called after a short break in the typing, and on Enter. */
  onSearch(text: string): void;
  /** Called on Enter, before any search. If it returns true, the box is emptied and `onSearch` is not called. */
  onEnter?(text: string): boolean;
}

export function SearchBox({ label, placeholder, value, className, onSearch, onEnter }: SearchBoxProps) {
  const input = useSyncedInput(value);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);

  function submit(text: string) {
    clearTimeout(timer.current);
    if (!onEnter?.(text)) onSearch(text);
    else if (input.current) input.current.value = "";
  }

  return (
    <Form
      draft={null}
      role="search"
      className={clsx("relative", className)}
      onSubmit={(field) => submit(field("q").trim())}
    >
      <Search aria-hidden className="absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-ink-faint" />
      <Input
        ref={input}
        type="search"
        name="q"
        aria-label={label}
        placeholder={placeholder}
        defaultValue={value}
        maxLength={200}
        autoComplete="off"
        className="w-full text-ellipsis pl-8"
        onChange={({ target }) => {
          clearTimeout(timer.current);
          timer.current = setTimeout(() => onSearch(target.value.trim()), TYPING_MS);
        }}
      />
    </Form>
  );
}
