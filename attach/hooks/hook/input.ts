import type { Payload } from "@/attach/hooks/programs/program";
import { PausepointError } from "@/sdk/src/support/errors";

export const inputLimits = { bytes: 64 * 1024 * 1024, ms: 10_000 } as const;

const badInput = (problem: string) => new PausepointError("invalid_argument", `The hook's input ${problem}.`);

/** A hook's standard input. */
export class Input {
  readonly #chunks: Buffer[] = [];
  #payload: Payload | undefined;

  async read(): Promise<Payload> {
    const { stdin } = process;
    const timer = setTimeout(
      () => stdin.destroy(badInput(`did not end in ${inputLimits.ms / 1000} s`)),
      inputLimits.ms,
    );
    let bytes = 0;
    for await (const chunk of stdin) {
      bytes += chunk.length;
      if (bytes > inputLimits.bytes) throw badInput(`is larger than ${inputLimits.bytes / 2 ** 20} MiB`);
      this.#chunks.push(chunk);
    }
    clearTimeout(timer);
    this.#payload = parse(new TextDecoder().decode(Buffer.concat(this.#chunks)));
    return this.#payload;
  }

  /**
   * The event's name, even if the input was cut short or is too large. It is then looked for only before the tool's
   * arguments, which a model wrote.
   */
  get event(): string | undefined {
    if (this.#payload) return this.#payload.hook_event_name as string;
    const [head = ""] = String(this.#chunks[0] ?? "").split('"tool_input"');
    return /"hook_event_name"\s*:\s*"(\w+)"/.exec(head)?.[1];
  }
}

function parse(text: string): Payload {
  let payload: Payload | null;
  try {
    payload = JSON.parse(text);
  } catch {
    throw badInput(text.trim() === "" ? "is empty" : "is not JSON");
  }
  if (typeof payload?.hook_event_name !== "string" || !payload.hook_event_name)
    throw badInput("has no hook_event_name");
  return payload;
}
