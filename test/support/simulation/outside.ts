/**
 * What an all-seeing observer knows of a simulated fleet: who spawned whom, which holds were asked for, which workers are
 * at work, and what became of each effect. It imports none of the engine's rules, so that it can judge them.
 */
export class Outside {
  readonly runs = [];
  /** The standing ones. Each has the runs that were `released` from it. */
  holds = [];
  /** A worker's turn at a run. One that has lost its run may not know it, and goes on sending. */
  executions = [];
  /** By run, step and key. `isOpen`: an attempt has begun, and nobody has told the server how it ended. */
  readonly effects = new Map();

  lineOf(run) {
    return run ? [run, ...this.lineOf(run.parent)] : [];
  }

  familyOf(run) {
    return this.runs.filter((other) => this.lineOf(other).includes(run));
  }

  /** "A hold also covers the descendants of its runs, and matching runs that start later." */
  covers({ scope, released }, run) {
    const names = ({ id, agent, team }) =>
      scope.all || scope.runIds?.includes(id) || scope.agent === agent || (scope.labels && scope.labels.team === team);
    return this.lineOf(run).some(names) && !this.lineOf(run).some((each) => released.has(each));
  }

  isHeld(run) {
    return this.holds.some((hold) => this.covers(hold, run));
  }

  /** A worker has the run, and has neither handed it back nor been told to drop it. */
  isBeingExecuted(run) {
    return this.executions.some((execution) => execution.run === run && execution.isOwner);
  }

  openEffectsOf(run) {
    return [...this.effects.values()].filter((effect) => effect.run === run && effect.isOpen);
  }

  effectOf({ run, step }, key) {
    const name = `${run.id} ${step} ${key}`;
    if (!this.effects.has(name))
      this.effects.set(name, { run, step, key, isOpen: false, hasLanded: false, isRecorded: false });
    return this.effects.get(name);
  }

  isRunning(effect) {
    return this.executions.some(({ attempts }) => attempts.some((attempt) => attempt.effect === effect));
  }
}
