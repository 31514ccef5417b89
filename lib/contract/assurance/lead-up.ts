/** What the runs in a hold's scope did before it was placed. It has names and figures, and never a payload. */
import { z } from "zod";
import { scope } from "@/lib/contract/engine/holds";
import { ruleCondition } from "@/lib/contract/engine/rules";
import { usage } from "@/lib/contract/engine/usage";
import { count, ms, openCode, time, uuid } from "@/lib/contract/shared/answers";

const sign = z
  .object({
    kind: openCode(
      ["loop", "spending", "failures", "trip"],
      "A run repeated itself, used far more than is usual, kept failing, or tripped a rule.",
    ),
    runId: uuid,
    agent: z.string(),
    at: time.describe("When it first showed."),
    beganEarlier: z.boolean().describe("It may have shown before the lead-up begins."),
    text: z.string().describe("What happened, and how far it went."),
  })
  .meta({ id: "Sign" });
export type Sign = z.infer<typeof sign>;

const landed = z
  .object({ effects: count, costUsd: z.number().nullable() })
  .describe("Effects that succeeded, including those that the pause waited for.");

const offer = z.object({
  kind: openCode(["add", "enforce"], "Add this rule, or make this observing rule pause."),
  ruleId: uuid.nullable().describe("Null for a rule to add."),
  rule: z.object({ name: z.string(), scope, when: ruleCondition }),
  trippedAt: time.describe("When it first tripped, or would have."),
  after: usage.describe("What the runs that it would have paused used between their trips and the hold."),
});
export type RuleOffer = z.infer<typeof offer>;

export const leadUp = z
  .object({
    from: time,
    to: time.describe("When the hold was requested."),
    isCut: z.boolean().describe("There was more than a review reads, so the figures cover less than 15 minutes."),
    runs: count.describe("Runs that had a call or an effect in that time, including those that have finished."),
    usage,
    landed,
    inFlight: count.describe("Effects from before the hold that have yet to end."),
    agents: z.array(z.object({ name: z.string(), usage, landed })).describe("The 10 that used the most."),
    tools: z
      .array(z.object({ agent: z.string(), name: z.string(), kind: z.enum(["call", "effect"]), usage, landed }))
      .describe("The 10 calls and the 10 effects that used the most."),
    unlistedTools: count,
    signs: z
      .array(sign)
      .describe("The 10 worst: the trip that placed the hold, loops, spending, streaks of failures, and other trips."),
    runsWithSigns: count,
    firstSign: sign.nullable(),
    firstSignToHoldMs: ms.nullable(),
    caughtBy: z.object({ ruleId: uuid, name: z.string() }).nullable().describe("The rule that placed the hold."),
    offer: offer.nullable().describe("The rule that would have caught it. Null if there is no ground for one."),
  })
  .meta({ id: "LeadUp" });
export type LeadUp = z.infer<typeof leadUp>;
