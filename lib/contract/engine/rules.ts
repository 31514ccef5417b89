import { z } from "zod";
import { actor, count, ms, openCode, pageOf, removed, time, uuid } from "@/lib/contract/shared/answers";
import { actorName, expected, id, nothing, pageLimit, resumeReason, timeCursor } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import type { RuleCondition, Scope } from "@/sdk/src/protocol";
import { measures, ruleLimits } from "./codes";
import { effectName, scope, scopeInput } from "./holds";

const windowMs = ms.optional().describe("With it, the limit is for the whole scope in this time, and not for one run.");

export const ruleCondition = z
  .union([
    z.object({ repeats: count, except: z.array(z.string()).optional() }),
    z.object({ tokens: count, windowMs }),
    z.object({ costUsd: z.number(), windowMs }),
    z.object({ effects: count, name: z.string().optional(), windowMs }),
    z.object({ failures: count }),
  ])
  .meta({ id: "RuleCondition" });

const fieldsBeside = {
  except: ["repeats"],
  name: ["effects"],
  windowMs: ["tokens", "costUsd", "effects"],
} as const;

/** One object with optional fields, not a union, so that an error names the field that is wrong. */
export const conditionInput = z
  .strictObject({
    repeats: z.int().min(2).max(ruleLimits.count).optional(),
    except: z.array(effectName).max(ruleLimits.exemptions).optional(),
    tokens: z.int().min(1).optional(),
    costUsd: z.number().positive().max(ruleLimits.count).optional(),
    effects: z.int().min(1).max(ruleLimits.count).optional(),
    name: effectName.optional(),
    failures: z.int().min(1).max(ruleLimits.count).optional(),
    windowMs: z.int().min(ruleLimits.shortestWindowMs).max(ruleLimits.longestWindowMs).optional(),
  })
  .superRefine((given, context) => {
    const [measure, ...more] = measures.filter((each) => given[each] !== undefined);
    if (!measure || more.length > 0)
      return context.addIssue("must have exactly one of repeats, tokens, costUsd, effects and failures");
    for (const [field, allowed] of Object.entries<readonly string[]>(fieldsBeside)) {
      if (given[field as keyof typeof fieldsBeside] !== undefined && !allowed.includes(measure))
        context.addIssue({ code: "custom", path: [field], message: `does not go with ${measure}` });
    }
  })
  .overwrite((given) =>
    Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
  ) as z.ZodType as z.ZodType<RuleCondition, RuleCondition>;

const ruleScope = scopeInput.refine(
  (given: Scope) => !("allProjects" in given),
  "must be within one project. Give each project its own rule",
);

export const ruleMode = z
  .enum(["observe", "pause"])
  .describe("`observe` records its trips and raises their alerts. `pause` also places a hold.");

const isNameShared = z.boolean().describe("Another rule has this name, in any letter case.");

export const rule = z
  .object({
    id: uuid,
    name: z.string(),
    isNameShared,
    scope,
    when: ruleCondition,
    mode: ruleMode,
    problem: z.string().nullable().describe("Why it could not be evaluated. It holds nothing on that account."),
    warnings: z
      .array(z.string())
      .describe("What may be a mistake, in sentences: an agent or effect that has not been seen, or a shared name."),
    createdBy: actor,
    createdAt: time,
    updatedAt: time,
    trips: z.object({
      total: count,
      paused: count.describe("Trips that placed a hold."),
      resumedUnchanged: count.describe("Those holds that were released with no higher limit and no exemption."),
      lastAt: time.nullable(),
    }),
  })
  .meta({ id: "Rule" });

export const evidence = z
  .object({
    value: z.number().describe("What the rule had counted. It includes the effect that tripped it, if one did."),
    limit: z.number().describe("The limit in force: the rule's, or this run's higher one."),
    allowance: z
      .number()
      .optional()
      .describe("How much more it was allowed after its last trip, if that took it past `limit`."),
    names: z.array(z.string()).describe("One round of the loop, or else the operation at which it tripped."),
  })
  .meta({ id: "TripEvidence" });

export const tripResumption = openCode(["once", "limit", "exempt"], "How its runs were resumed.");

export const trip = z
  .object({
    id: uuid,
    ruleId: uuid,
    ruleName: z.string(),
    isNameShared,
    ruleNow: z
      .object({
        when: ruleCondition,
        mode: ruleMode,
        countsTheSame: z.boolean().describe("False once its scope, its window or what it counts has been changed."),
      })
      .nullable()
      .describe("The rule as it stands now. Null if it has been deleted."),
    when: ruleCondition.describe("As the rule stood when it tripped."),
    mode: ruleMode,
    runId: uuid.describe("The run that passed its limit. For a shared limit, the one that tipped it over."),
    agent: z.string(),
    scope: scope.describe("What it pauses, or would have: that run, or for a shared limit the rule's scope."),
    evidence,
    createdAt: time,
    holdId: uuid.nullable().describe("Null if it only observed, or had no run left to pause, or has yet to pause."),
    resumed: tripResumption.nullable().describe("Null until a person or a program has released its hold."),
  })
  .meta({ id: "Trip" });

const trialTrip = z.object({ runId: uuid, agent: z.string(), at: time, evidence });

export const ruleTrial = z
  .object({
    since: time.describe("Where the history that it read begins."),
    events: count.describe("How many recorded events it read."),
    tripCount: count,
    runCount: count.describe("How many different runs tripped it."),
    trips: z.array(trialTrip).describe("The latest hundred, newest first."),
    caveats: z.array(z.string()).describe("What the history cannot show, in sentences."),
  })
  .meta({ id: "RuleTrial" });

const oneRule = z.strictObject({ ruleId: id });

export const ruleOperations = {
  listRules: {
    route: "GET /rules",
    summary: "List rules, oldest first",
    input: nothing,
    answer: z.object({ items: z.array(rule) }),
  },
  createRule: {
    route: "POST /rules",
    summary: "Add a rule",
    input: z.strictObject({ name: actorName, scope: ruleScope, when: conditionInput, mode: ruleMode }),
    answer: rule,
    status: 201,
  },
  tryRule: {
    route: "POST /rules/try",
    summary: "See where a rule would have tripped",
    input: z.strictObject({
      name: actorName.optional(),
      mode: ruleMode.optional(),
      scope: ruleScope,
      when: conditionInput,
      withinMs: z
        .int()
        .min(1000)
        .max(ruleLimits.longestWindowMs)
        .default(7 * 86_400_000)
        .describe("How far back to look."),
    }),
    answer: ruleTrial,
  },
  getRule: { route: "GET /rules/{ruleId}", summary: "Get a rule", input: oneRule, answer: rule },
  editRule: {
    route: "PATCH /rules/{ruleId}",
    summary: "Change a rule",
    input: oneRule.extend({
      name: actorName.optional(),
      scope: ruleScope.optional(),
      when: conditionInput.optional(),
      mode: ruleMode.optional(),
      expected: expected({ name: z.string(), scope, when: ruleCondition, mode: ruleMode }),
    }),
    answer: rule,
  },
  deleteRule: {
    route: "DELETE /rules/{ruleId}",
    summary: "Delete a rule. Its trips and its holds stay",
    input: oneRule,
    answer: removed,
  },
  listTrips: {
    route: "GET /trips",
    summary: "List the rules' trips, newest first",
    input: z.object({
      ruleId: id.optional(),
      runId: id.optional(),
      holdId: id.optional(),
      limit: pageLimit(50, 200),
      cursor: timeCursor,
    }),
    answer: pageOf(trip),
  },
  resumeTrip: {
    route: "POST /trips/{tripId}/resume",
    summary: "Release a trip's hold: as it is, with a higher limit, or exempting tools",
    input: z.strictObject({
      tripId: id,
      limit: z.number().positive().optional().describe("The rule's limit for this run alone, from now on."),
      except: z
        .array(effectName)
        .min(1)
        .max(ruleLimits.exemptions)
        .optional()
        .describe("Adds these names to the `except` of a rule on repeats, for every run."),
      reason: resumeReason,
    }),
    answer: trip,
  },
} satisfies Operations;
