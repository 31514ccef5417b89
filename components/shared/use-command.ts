"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useId, useMemo } from "react";
import { toast } from "@/components/shared/ui/toast";
import {
  type Action,
  callAction,
  describeFailure,
  failureOf,
  isRefusal,
  raceActionAgainstHttp,
} from "@/lib/client/shared/command";
import { useRefresh } from "@/lib/client/shared/live/provider";
import { randomId } from "@/lib/client/shared/random-id";

interface Options<Input, Answer> {
  onDone?(answer: Answer): void;
  /** The caller shows `error` itself, as a form does. Otherwise a failure is shown as a toast. */
  inlineError?: boolean;
  /** Only for Pause and Kill: sends the same command to the HTTP API, in case the action is held up or fails. */
  httpFallback?(input: Input, idempotencyKey: string): Promise<Answer>;
  /** Gives every press a new idempotency key, even when it repeats a command that had no answer. */
  newKeyEachPress?: boolean;
}

interface Attempt<Input> {
  input: Input;
  key: string;
}

/**
 * How a component gives a command: `send(input)` calls the server action with an idempotency key, and the page's data
 * is fetched again afterwards. A press while the command is pending is ignored. Repeating a command that may have
 * arrived uses its key again, so that it cannot be carried out twice.
 */
export function useCommand<Input, Answer>(
  action: Action<Input, Answer>,
  { onDone, inlineError, httpFallback, newKeyEachPress }: Options<NoInfer<Input>, NoInfer<Answer>> = {},
) {
  const mutations = useQueryClient().getMutationCache();
  const refresh = useRefresh();
  const mutationKey = ["command", useId()];
  const { mutateAsync, isPending, error } = useMutation({
    mutationKey,
    // By default, a command given while the browser is offline would wait, and be sent whenever it reconnects.
    networkMode: "always",
    mutationFn({ input, key }: Attempt<Input>) {
      const byAction = () => action(input, key);
      return httpFallback ? raceActionAgainstHttp(byAction, () => httpFallback(input, key)) : callAction(byAction);
    },
    onSuccess: (answer) => void onDone?.(answer),
    onError(failure) {
      if (!inlineError) toast(describeFailure(failure), "bad");
    },
    onSettled: () => refresh(),
  });

  /** Resolves to whether the command succeeded, and never rejects. */
  async function send(input: Input): Promise<boolean> {
    // This reads the cache because `isPending` changes only with the next render, too late to stop a double press.
    const last = mutations.findAll({ mutationKey }).at(-1)?.state;
    if (last?.status === "pending") return false;
    const mayHaveArrived = last?.status === "error" && !isRefusal(last.error);
    const earlier = mayHaveArrived && !newKeyEachPress ? (last.variables as Attempt<Input>) : undefined;
    const isRetry = earlier !== undefined && JSON.stringify(earlier.input) === JSON.stringify(input);
    return mutateAsync({ input, key: isRetry ? earlier.key : randomId() }).then(
      () => true,
      () => false,
    );
  }

  return { send, pending: isPending, error: useMemo(() => error && failureOf(error), [error]) };
}
