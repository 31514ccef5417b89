import { stepCountIs } from "ai";
import type { Turn } from "../adapter/turn.ts";
import { journalledModel, type WatchReply } from "./model.ts";
import type { Settings } from "./settings.ts";
import { journalledTools } from "./tools.ts";
import { type Step, totalUsage } from "./transcript.ts";

/** Settings that stop the SDK's loop after one step, while the author's functions see one long loop. */
export class OneStep {
  /** Whether the loop would have gone on. Known once the step has ended. */
  goesOn = false;
  readonly settings: Settings;

  constructor(own: Settings, earlier: Step[], turn: Turn, watch?: WatchReply) {
    const stepNumber = earlier.length;
    const prepareStep = own.prepareStep ?? Reflect.get(own, "experimental_prepareStep");
    const output = own.output ?? own.experimental_output;
    const isLast = (step: Pick<Step, "content">) =>
      !this.goesOn && !step.content.some(({ type }) => type === "tool-approval-request");

    this.settings = {
      ...own,
      tools: own.tools && journalledTools(own.tools, turn),
      prepareStep: async (step) => {
        const prepared = await prepareStep?.({ ...step, steps: earlier, stepNumber });
        return { ...prepared, model: journalledModel(prepared?.model ?? step.model, turn, watch) };
      },
      // The SDK asks this only when it has tool results to send.
      stopWhen: async ({ steps }) => {
        const conditions = [own.stopWhen ?? stepCountIs(1)].flat();
        const met = await Promise.all(conditions.map((condition) => condition({ steps: [...earlier, ...steps] })));
        this.goesOn = !met.some(Boolean);
        return true;
      },
      output: output && {
        ...output,
        parseCompleteOutput: async (...args) => (this.goesOn ? null : output.parseCompleteOutput(...args)),
      },
      experimental_onStart: stepNumber === 0 ? own.experimental_onStart : undefined,
      onStepFinish: (step: Step) => own.onStepFinish?.(Object.assign(step, { stepNumber })),
      onFinish: async (event: Parameters<NonNullable<Settings["onFinish"]>>[0]) => {
        if (!isLast(event)) return;
        const steps = [...earlier, ...event.steps];
        await own.onFinish?.({ ...event, steps, totalUsage: { ...event.totalUsage, ...totalUsage(steps) } });
      },
    };
  }
}
