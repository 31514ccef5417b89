"use client";

import { useRef, useState } from "react";
import { toast } from "@/components/shared/ui/toast";
import { ApiError } from "@/lib/client/shared/api";
import { type Command, describeFailure, sendCommand } from "@/lib/client/shared/command";
import { useRefresh } from "@/lib/client/shared/live/provider";
import { randomId } from "@/lib/client/shared/random-id";

interface Options<Input, Answer> {
  onDone?(answer: Answer, input: Input): void;
  /** The caller shows `error` itself, as a form does. Otherwise a failure is a toast. */
  inlineError?: boolean;
}

export function useCommand<Input, Answer>(command: Command<Input, Answer>, options: Options<Input, Answer> = {}) {
  const refresh = useRefresh();
  const [pending, setPending] = useState(false);
  const [error, setError] = useState<string | null>(null);
  const sending = useRef(false);
  // A command that may have arrived keeps its key, so that trying again cannot do it twice.
  const unanswered = useRef<{ text: string; key: string }>(null);

  async function send(input: Input): Promise<void> {
    if (sending.current) return;
    const text = JSON.stringify(input);
    const key = !command.isAlwaysNew && unanswered.current?.text === text ? unanswered.current.key : randomId();
    unanswered.current = null;
    sending.current = true;
    setPending(true);
    setError(null);
    try {
      const answer = await sendCommand(command, input, key);
      options.onDone?.(answer, input);
    } catch (failure) {
      if (!(failure instanceof ApiError && failure.isRefusal)) unanswered.current = { text, key };
      setError(describeFailure(failure));
      if (!options.inlineError) toast(describeFailure(failure), "bad");
    } finally {
      sending.current = false;
      setPending(false);
      refresh();
    }
  }

  return { send, pending, error };
}
