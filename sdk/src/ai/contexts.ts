import { refusal } from "../adapter/refusal.ts";
import { applyChanges, type Change, changesSince, type Snapshot, snapshotOf, valueAt } from "./changes.ts";
import { isSix } from "./release.ts";
import { type Fields, isFields } from "./values.ts";

/** The objects that an agent's settings have given before. One that comes again belongs to the process, not to a run. */
const given = new WeakSet<object>();

/** The settings that the AI SDK hands from step to step. */
function contextsIn(settings: object): Fields {
  const names = isSix() ? ["experimental_context"] : ["runtimeContext", "toolsContext"];
  return Object.fromEntries(names.map((name) => [name, Reflect.get(settings, name)]).filter(([, v]) => v != null));
}

/** Says that the agent's definition holds these contexts, so that every run shares them. */
export function shareContexts(settings: object): void {
  markGiven(contextsIn(settings), new WeakSet());
}

/**
 * Carries the contexts from turn to turn. Each turn makes them anew from the agent's settings, and only what the run
 * has changed is stored: the rest may be a database's client, or a key.
 */
export class Contexts {
  readonly current: Fields;
  readonly #shared = new WeakSet<object>();
  readonly #fresh: Snapshot;
  #journalled: Snapshot;
  /** Each lost value's path, and what is there in its place. */
  readonly #lost: [string[], unknown][];
  readonly #lostInReplay: Change[] = [];

  constructor(settings: object, carried: Change[]) {
    this.current = { ...(isSix() ? {} : { runtimeContext: {}, toolsContext: {} }), ...contextsIn(settings) };
    markGiven(this.current, this.#shared);
    this.#fresh = snapshotOf(this.current, this.#shared);
    applyChanges(this.current, carried, this.#shared);
    this.#journalled = snapshotOf(this.current, this.#shared);
    this.#lost = carried.filter(({ is }) => is === "lost").map(({ path }) => [path, valueAt(this.current, path)]);
  }

  /** Takes what `prepareStep` returned. That was its chance to make a lost value again. */
  prepare(prepared: object): void {
    Object.assign(this.current, contextsIn(prepared));
    this.#journalled = snapshotOf(this.current, this.#shared);
    const [path] = this.#lost.find(([path, standIn]) => valueAt(this.current, path) === standIn) ?? [];
    if (!path) return;
    throw refusal(
      `An earlier step set ${path.join(".")} to a value that cannot be stored. ` +
        "Give it in the agent's settings or in prepareCall, or return it from prepareStep at every step.",
    );
  }

  /** What tools have changed since this was last asked. It is journalled, because a replay does not run them. */
  takeToolChanges(): Change[] {
    const changes = changesSince(this.#journalled);
    if (changes.length > 0) this.#journalled = snapshotOf(this.current, this.#shared);
    return changes;
  }

  replayToolChanges(changes: Change[]): void {
    applyChanges(this.current, changes, this.#shared);
    this.#journalled = snapshotOf(this.current, this.#shared);
    for (const { is, path } of changes) if (is === "lost") this.#lostInReplay.push({ is, path });
  }

  /** For the next turn. */
  changes(): Change[] {
    return [...changesSince(this.#fresh), ...this.#lostInReplay];
  }
}

/** Adds to `shared` the objects in `fields` that have been given before. */
function markGiven(fields: Fields, shared: WeakSet<object>, seen = new Set<object>()): void {
  for (const value of Object.values(fields)) {
    if (typeof value !== "object" || value === null || seen.has(value)) continue;
    seen.add(value);
    if (given.has(value)) shared.add(value);
    given.add(value);
    if (isFields(value)) markGiven(value, shared, seen);
  }
}
