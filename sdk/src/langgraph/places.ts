import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import { type Interrupt, isGraphInterrupt } from "@langchain/langgraph";

/**
 * Follows a graph's tasks through its callbacks, to give each a place: its node, superstep and branch, and those of the
 * tasks around it. A place is the same on a replay, whereas the ids of tasks and of interrupts are not.
 */
export class Places extends BaseCallbackHandler {
  readonly name = "pausepoint";
  override awaitHandlers = true;
  /** By a task's namespace, which has a part `node:id` for the task and for each one around it. */
  readonly #branches = new Map<string, string>();
  readonly #namespacesOfRuns = new Map<string, string>();
  readonly #raised = new Map<string | undefined, { interrupt: Interrupt; namespace: string }>();

  ofTask(namespace: string): string {
    const parts = namespace.split("|");
    const branchOf = (index: number) => this.#branches.get(parts.slice(0, index + 1).join("|")) ?? "";
    return parts.map((part, index) => `${part.replace(/:.*/, "")} ${branchOf(index)}`).join("|");
  }

  /** The interrupts that have been raised since the last call, each with its place. It includes all of `reported`. */
  takeInterrupts(reported: Interrupt[]): { interrupt: Interrupt; place: string }[] {
    const all = new Map(
      [...reported, ...[...this.#raised.values()].map(({ interrupt }) => interrupt)].map((each) => [each.id, each]),
    );
    const placed = [...all.values()].map((interrupt) => ({
      interrupt,
      place: this.ofTask(this.#raised.get(interrupt.id)?.namespace ?? ""),
    }));
    this.#raised.clear();
    return placed;
  }

  override handleChainStart(
    ...[, , runId, , , metadata]: Parameters<NonNullable<BaseCallbackHandler["handleChainStart"]>>
  ) {
    const { langgraph_checkpoint_ns: namespace, langgraph_step: step, langgraph_path: path } = Object(metadata);
    if (typeof namespace !== "string") return;
    this.#namespacesOfRuns.set(runId, namespace);
    this.#branches.set(namespace, `${step} ${path}`);
  }

  /** An interrupt ends the task that raised it first, and then each task around that. */
  override handleChainError(error: unknown, runId: string) {
    const namespace = this.#namespacesOfRuns.get(runId);
    if (!isGraphInterrupt(error) || namespace === undefined) return;
    for (const interrupt of error.interrupts) {
      if (!this.#raised.has(interrupt.id)) this.#raised.set(interrupt.id, { interrupt, namespace });
    }
  }
}
