/**
 * Counts what runs use, and judges it against the operators' rules. The gate feeds it each effect and each operation's
 * end as they happen. Trying a rule feeds it the same from the recorded events, so the two cannot disagree.
 *
 * It does no I/O. It changes the meters and windows that it is given, and lists its trips for the caller to store.
 */
import { type Meter, meterOf, type TripMark } from "@/lib/domain/engine/model/meter";
import type { RuleRecord, RuleWindow, TripRecord } from "@/lib/domain/engine/model/rules";
import { effectOf, inScope, type Lineage } from "@/lib/domain/engine/model/scope";
import {
  type OperationEnd,
  type PriceRecord,
  roundUsd,
  tokensOf,
  usageOfAdmission,
  usageOfEnd,
} from "@/lib/domain/engine/model/usage";
import type { Usage } from "@/sdk/src/protocol";
import { isBreach, isStreak, type Limit, limitOf } from "./condition";
import { countOfEffect, failuresAfter, withAdmission, withEnd } from "./counting";
import type { FoundLoop } from "./loops";
import { addToWindow, totalIn } from "./windows";
import { quoted } from "./words";

export type Metered = Lineage & { meter: Meter | null };

export type WatchedRun = Metered & { holdIds: string[]; releasedHoldIds: string[] };

type RuleInForce = Omit<RuleRecord, "createdBy" | "createdAt" | "updatedAt">;

export type WatchedRule = RuleInForce & Limit;

/** Every operation reads every rule's fields. V8 does that several times faster when all rules have one shape. */
export function toWatchedRule({ id, name, scope, when, mode, meterId, problem }: RuleInForce): WatchedRule {
  const { measure, limit, windowMs, except, effect = effectOf(scope) } = limitOf(when);
  return { id, name, scope, when, mode, meterId, problem, measure, limit, windowMs, except, effect };
}

export interface WatchSetting {
  rules: WatchedRule[];
  prices: Map<string, PriceRecord>;
  /** The windows of the shared limits that these operations can add to, by `meterId`. The caller has locked them. */
  windows: Map<string, RuleWindow>;
  /** For each run that has children, the meter of it and all its descendants. The caller has locked these too. */
  families: Map<string, Metered>;
  /** Trips whose holds have yet to be placed, or to reach all their runs. */
  stopping: Pick<TripRecord, "id" | "scope">[];
  newId(): string;
}

/** An effect that asks for its first admission, or an operation that has ended. */
interface Moment {
  run: WatchedRun;
  now: number;
  name: string;
  /** The loop that it would complete, or has. */
  loop: FoundLoop | undefined;
  adds: Usage;
  isAsking: boolean;
}

export class Watch {
  readonly trips: TripRecord[] = [];
  /** Rules that could not be evaluated, with the reason. */
  readonly problems = new Map<RuleInForce, string>();
  /** Trips that have held an effect. */
  readonly holdingIds = new Set<string>();
  private readonly covering = new WeakMap<WatchedRun, WatchedRule[]>();

  constructor(readonly setting: WatchSetting) {}

  /** The trip that keeps this effect from being admitted, although its hold may not cover the run yet. */
  tripHolding(run: WatchedRun, name: string): string | undefined {
    const found = this.setting.stopping.find((trip) => stops(trip, run) && (effectOf(trip.scope) ?? name) === name);
    if (found) this.holdingIds.add(found.id);
    return found?.id;
  }

  /** Judges an effect before its first admission, and counts it unless a trip holds it. Gives that trip's id. */
  ask(run: WatchedRun, now: number, name: string, loop: FoundLoop | undefined): string | undefined {
    const moment = { run, now, name, loop, adds: usageOfAdmission, isAsking: true };
    const rules = this.rulesCovering(run);
    for (const rule of rules) this.judge(rule, moment);
    const tripId = this.tripHolding(run, name);
    if (tripId) return tripId;
    const isNamedByRule = rules.some((rule) => rule.effect === name);
    for (const metered of this.metersOf(run)) metered.meter = withAdmission(meterOf(metered), name, isNamedByRule);
    for (const rule of rules) this.addToShared(rule, moment);
    return undefined;
  }

  /** Counts the end of a call or of an attempt at an effect, and then judges it. */
  ended(run: WatchedRun, now: number, end: OperationEnd, loop: FoundLoop | undefined): void {
    for (const metered of this.metersOf(run)) metered.meter = withEnd(meterOf(metered), end);
    run.meter = { ...meterOf(run), failures: failuresAfter(meterOf(run), end), lastEndAt: now };
    const moment = { run, now, name: end.name, loop, adds: usageOfEnd(end), isAsking: false };
    for (const rule of this.rulesCovering(run)) {
      if (rule.measure === "effects") continue;
      if (rule.measure === "costUsd" && moment.adds.unpriced > 0)
        this.problems.set(rule, `${quoted(end.model ?? end.name)} has no price, so its tokens are not counted.`);
      this.addToShared(rule, moment);
      this.judge(rule, moment);
    }
  }

  private rulesCovering(run: WatchedRun): WatchedRule[] {
    const rules = this.covering.get(run) ?? this.setting.rules.filter(({ scope }) => inScope(scope, run));
    this.covering.set(run, rules);
    return rules;
  }

  /** Outermost first. The run's own meter comes last. */
  private metersOf(run: WatchedRun): Metered[] {
    if (this.setting.families.size === 0) return [run];
    return [...[...run.ancestorIds, run.id].flatMap((id) => this.setting.families.get(id) ?? []), run];
  }

  private judge(rule: WatchedRule, moment: Moment): void {
    if (rule.windowMs === undefined) this.judgeRun(rule, moment);
    else this.judgeShared(rule, rule.windowMs, moment);
  }

  /** A total is judged for the outermost run in scope, whose total includes those of the runs inside it. */
  private judgeRun(rule: WatchedRule, moment: Moment): void {
    const { run } = moment;
    const subject = isStreak(rule.measure)
      ? run
      : (this.metersOf(run).find((each) => inScope(rule.scope, each)) ?? run);
    const meter = meterOf(subject);
    const reading = read(rule, meter, moment);
    if (!reading) return;
    const { value, streak, isHeldBack } = reading;
    const mark = meter.marks?.find(({ meterId }) => meterId === rule.meterId);
    const setMark = (next: TripMark): void => {
      subject.meter = { ...meter, marks: [...(meter.marks ?? []).filter((each) => each !== mark), next] };
    };
    const from = isHeldBack ? value - 1 : value;
    if (mark && rule.mode === "observe") return;
    // What was in flight at the trip ends during the pause, and must not use up the allowance that follows it.
    if (mark && this.isStoppedBy(mark, run)) {
      if (!moment.isAsking) setMark({ ...mark, from, streak });
      return;
    }
    const limit = Math.max(mark?.limit ?? 0, rule.limit);
    if (!isBreach(rule.measure, value, limit)) return;
    const renewed = mark?.paused && mark.streak === streak ? renewalBeyond(limit, mark) : undefined;
    if (renewed && !isBreach(rule.measure, roundUsd(value - renewed.from), renewed.allowance)) return;
    const made = this.trip(rule, moment, subject, { value, limit, ...(renewed && { allowance: renewed.allowance }) });
    setMark({ ...mark, ...made, from, streak, allowance: limit });
  }

  private judgeShared(rule: WatchedRule, windowMs: number, moment: Moment): void {
    const window = this.setting.windows.get(rule.meterId);
    const amount = amountOf(rule, moment);
    if (!window || amount === 0 || this.isStoppedBy(window.mark, moment.run)) return;
    // Nothing slows down a scope that is only observed, so it would trip over and over.
    if (rule.mode === "observe" && window.mark && window.mark.at > moment.now - windowMs) return;
    const value = totalIn(window, windowMs, moment.now) + (moment.isAsking ? amount : 0);
    if (!isBreach(rule.measure, value, rule.limit)) return;
    window.mark = { ...this.trip(rule, moment, moment.run, { value, limit: rule.limit }), from: 0 };
    window.slots = [];
  }

  private addToShared(rule: WatchedRule, moment: Moment): void {
    const window = this.setting.windows.get(rule.meterId);
    if (!window || rule.windowMs === undefined) return;
    const amount = amountOf(rule, moment);
    if (amount > 0 && !this.isStoppedBy(window.mark, moment.run))
      addToWindow(window, rule.windowMs, moment.now, amount);
  }

  private isStoppedBy(mark: TripMark | null, run: WatchedRun): boolean {
    if (!mark?.paused) return false;
    return (
      run.holdIds.includes(mark.tripId) ||
      this.setting.stopping.some((trip) => trip.id === mark.tripId && stops(trip, run))
    );
  }

  private trip(
    rule: WatchedRule,
    { now, name, loop }: Moment,
    subject: Lineage,
    figures: Omit<TripRecord["evidence"], "names">,
  ): Omit<TripMark, "from"> {
    const { id: ruleId, name: ruleName, when, mode, meterId } = rule;
    const trip: TripRecord = {
      id: this.setting.newId(),
      ...{ ruleId, ruleName, when, mode, meterId },
      runId: subject.id,
      agent: subject.agent,
      scope: rule.windowMs === undefined ? { runIds: [subject.id] } : rule.scope,
      evidence: { ...figures, names: rule.measure === "repeats" && loop ? loop.names : [name] },
      createdAt: now,
      pending: mode === "pause",
      holdId: null,
      remedy: null,
    };
    this.trips.push(trip);
    if (trip.pending) this.setting.stopping.push(trip);
    return { meterId, tripId: trip.id, at: now, paused: trip.pending };
  }
}

function stops({ id, scope }: Pick<TripRecord, "id" | "scope">, run: WatchedRun): boolean {
  return inScope(scope, run) && !run.releasedHoldIds.includes(id);
}

/** What a resume has allowed, unless the limit now allows as much by itself. */
function renewalBeyond(limit: number, mark: TripMark): { from: number; allowance: number } | undefined {
  const allowance = Math.min(mark.allowance ?? limit, limit);
  return mark.from + allowance > limit ? { from: mark.from, allowance } : undefined;
}

/** What the moment adds to a total. */
function amountOf({ measure, effect }: WatchedRule, { adds, name }: Moment): number {
  if (measure === "tokens") return tokensOf(adds);
  if (measure === "costUsd") return adds.costUsd ?? 0;
  return (effect ?? name) === name ? adds.effects : 0;
}

/** `isHeldBack` says that the value includes the effect that is asking, which a trip keeps from happening. */
type Reading = { value: number; streak?: number | undefined; isHeldBack?: boolean };

/** Undefined if the rule has nothing to say of this moment. */
function read(rule: WatchedRule, meter: Meter, moment: Moment): Reading | undefined {
  const { usage, failures } = meter;
  const { loop, isAsking } = moment;
  switch (rule.measure) {
    case "repeats": {
      const counts = (name: string): boolean => !rule.except?.includes(name) && (rule.effect ?? name) === name;
      return loop?.names.some(counts) ? { value: loop.times, streak: loop.streak, isHeldBack: isAsking } : undefined;
    }
    case "failures":
      return failures && { value: failures.count, streak: usage.errors - failures.count };
    case "tokens":
      return { value: tokensOf(usage) };
    case "costUsd":
      return { value: usage.costUsd ?? 0 };
    case "effects": {
      if (amountOf(rule, moment) === 0) return undefined;
      const before = rule.effect === undefined ? usage.effects : countOfEffect(meter, rule.effect);
      return { value: before + 1, isHeldBack: true };
    }
  }
}

/** It counts what a run uses, and has no rule to judge that by. */
export function watchWithoutRules(): Watch {
  return new Watch({
    rules: [],
    prices: new Map(),
    windows: new Map(),
    families: new Map(),
    stopping: [],
    newId: () => "",
  });
}
