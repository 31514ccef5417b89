/**
 * Finds a run that is going round in circles. Only effects and tool calls with details take part, so the model's calls
 * between them neither hide a loop nor make one.
 */
import type { Meter, Trail } from "@/lib/domain/engine/model/meter";
import type { Exemption } from "@/lib/domain/engine/model/rules";
import { inScope, type Lineage } from "@/lib/domain/engine/model/scope";
import type { Loop } from "@/sdk/src/protocol";

const CYCLE_LENGTHS = [1, 2, 3, 4, 5];

/** From this many rounds on, the fleet marks a run as repeating itself. */
export const REPEATING_FROM = 5;

/** For a cycle of each length, the fewest `matches` in a trail that make so many rounds. A query finds such runs by these. */
export const matchesOfRepeating = CYCLE_LENGTHS.map((length) => length * (REPEATING_FROM - 1));

/** `streak` tells this loop from the run's earlier ones. */
export type FoundLoop = Loop & { streak?: number };

export function extendTrail(trail: Trail | undefined, name: string, signature: string): Trail {
  const { recent = [], matches = [], length = 0 } = trail ?? {};
  return {
    recent: [...recent, { name, signature }].slice(-CYCLE_LENGTHS.length),
    matches: CYCLE_LENGTHS.map((back) =>
      recent.at(-back)?.signature === signature ? (matches[back - 1] ?? 0) + 1 : 0,
    ),
    length: length + 1,
  };
}

/** For what shows that the run is not stuck, or that cannot be compared with anything. */
export function breakTrail(trail: Trail | undefined): Trail | undefined {
  return trail && { recent: [], matches: [], length: trail.length };
}

/** The cycle that has gone round most often at the trail's end, if any has gone round twice. */
export function loopIn(trail: Trail | undefined): FoundLoop | undefined {
  let found: FoundLoop | undefined;
  for (const [index, matched] of (trail?.matches ?? []).entries()) {
    const cycleLength = index + 1;
    const times = Math.floor(matched / cycleLength) + 1;
    if (!trail || times <= (found?.times ?? 1)) continue;
    const names = trail.recent.slice(-cycleLength).map(({ name }) => name);
    found = { names, times, streak: trail.length - matched };
  }
  return found;
}

/** Whether an operator has said, in any rule that covers the run, that all the loop's tools may repeat. */
export function isExempt({ names }: Loop, run: Lineage, exemptions: Exemption[]): boolean {
  return exemptions.some(({ scope, except }) => inScope(scope, run) && names.every((name) => except.includes(name)));
}

export function repeatingOf(run: Lineage & { meter: Meter | null }, exemptions: Exemption[]): Loop | null {
  const loop = loopIn(run.meter?.trail);
  if (!loop || loop.times < REPEATING_FROM || isExempt(loop, run, exemptions)) return null;
  return { names: loop.names, times: loop.times };
}
