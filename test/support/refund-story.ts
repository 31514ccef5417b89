import { randomBytes } from "node:crypto";
import { roundsIn } from "@/examples/frameworks/stand-in/conversation";
import { startStandInModel } from "@/examples/frameworks/stand-in/server";

/**
 * A model that asks for two refunds, then for a third, and then ends. Its words, and the note on each refund, are new in
 * every reply. So a refund that was made for a reply which was then lost is missing from `asked()`.
 */
export async function startRefundStory(beforeEnd?: (round: number, hungUp: AbortSignal) => unknown) {
  const fresh = () => randomBytes(4).toString("hex");
  let told = [];
  const model = await startStandInModel({
    reply(transcript) {
      const orders = [["A-1", "A-2"], ["A-3"]][roundsIn(transcript)] ?? [];
      told = transcript;
      const calls = orders.map((order) => ({ tool: "refund", input: { order, note: fresh() } }));
      return { text: `Reply number ${roundsIn(transcript)}, ${fresh()}. `, calls };
    },
    beforeEnd: (transcript, hungUp) => beforeEnd?.(roundsIn(transcript), hungUp),
  });
  return {
    ...model,
    origin: new URL(model.baseURL).origin,
    /** The refunds that the latest request says were asked for, as "ORDER NOTE". */
    asked: () => told.flatMap(({ type, input }) => (type === "call" ? `${input.order} ${input.note}` : [])).sort(),
  };
}

export const withoutFreshWords = (text: string) => text.replaceAll(/, \w{8}/g, "");
export const WHOLE_STORY = "Reply number 0. Reply number 1. Reply number 2. ";
