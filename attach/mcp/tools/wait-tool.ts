import { throughOutage } from "@/attach/gate/session";
import type { Exchange } from "@/attach/mcp/shared/exchange";
import { type Answer, fieldsOf, textAnswer, toolError } from "@/attach/mcp/shared/messages";
import type { SessionView } from "@/lib/contract/engine/sessions";
import { messageOf } from "@/sdk/src/support/text";
import type { AttachedRun } from "./attached-run";
import { toolsIn } from "./catalogue";

const NAME = "pausepoint_wait_for_resume";
/** Most clients give a call 60 s. */
const SECONDS = { default: 20, most: 50 };
const PROGRESS_EVERY_MS = 2000;

const definition = {
  title: "Wait for a resume",
  description:
    "Call this after a tool answers that it is paused. It waits until an operator resumes this agent's tools, and tells " +
    "of any call that the operator rejected. It changes nothing, and performs no paused call.",
  inputSchema: {
    type: "object",
    properties: {
      seconds: { type: "number", description: `The longest wait, up to ${SECONDS.most}. Default: ${SECONDS.default}.` },
    },
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
};

/** The one tool that the gateway adds. It gives a paused model something to do other than try again. */
export class WaitTool {
  readonly #run: AttachedRun;
  readonly #takenNames = new Set<string>();
  #toldIds = new Set<string>();

  constructor(run: AttachedRun) {
    this.#run = run;
  }

  get name(): string {
    let name = NAME;
    for (let count = 2; this.#takenNames.has(name); count++) name = `${NAME}_${count}`;
    return name;
  }

  /** It goes on the last page, when every name that it could clash with has been seen. */
  addTo(page: Answer): Answer {
    if ("error" in page || !Array.isArray(page.result.tools)) return page;
    for (const { name } of toolsIn(page.result)) if (String(name).startsWith(NAME)) this.#takenNames.add(String(name));
    if (page.result.nextCursor) return page;
    return { result: { ...page.result, tools: [...page.result.tools, { name: this.name, ...definition }] } };
  }

  async call(exchange: Exchange): Promise<void> {
    const { request } = exchange;
    const { seconds } = fieldsOf(request.params?.arguments);
    const until = Date.now() + 1000 * (typeof seconds === "number" ? Math.min(seconds, SECONDS.most) : SECONDS.default);
    try {
      let view = await this.#read(0);
      for (let round = 1; this.#isWorthWaiting(view) && Date.now() < until && exchange.isOpen; round++) {
        exchange.tellProgress(round, "Paused. Waiting for a resume.");
        view = await this.#read(Math.max(0, Math.ceil(Math.min(PROGRESS_EVERY_MS, until - Date.now()))));
      }
      if (exchange.isOpen) exchange.answer(textAnswer(request, this.#tell(view), { isError: false }));
    } catch (error) {
      exchange.answer(
        toolError(request, `Pausepoint could not be asked whether the tools are paused. ${messageOf(error)}`),
      );
    }
  }

  #read(waitMs: number): Promise<SessionView> {
    const signal = AbortSignal.timeout(waitMs + this.#run.gateTimeoutMs);
    return throughOutage(() => this.#run.session.read(waitMs, signal), signal);
  }

  #isWorthWaiting({ open, status, rejections }: SessionView): boolean {
    const hasEnded = status === "killed" || status === "completed";
    return !open && !hasEnded && rejections.every(({ effectId }) => this.#toldIds.has(effectId));
  }

  #tell({ open, status, reason, rejections }: SessionView): string {
    const rejected = rejections
      .filter(({ effectId }) => !this.#toldIds.has(effectId))
      .map(
        ({ name, reason }) => `An operator rejected your call of "${name}". Do not repeat it. Their reason: ${reason}`,
      );
    this.#toldIds = new Set(rejections.map(({ effectId }) => effectId));
    const resumed = "The tools are not paused. No paused call was performed, so repeat any that you still need.";
    const shut = status === "killed" ? reason : `${reason} Call "${this.name}" again to go on waiting.`;
    return [...rejected, open ? resumed : shut].join("\n");
  }
}
