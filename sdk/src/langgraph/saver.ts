import type { RunnableConfig } from "@langchain/core/runnables";
import { type Checkpoint, type CheckpointMetadata, MemorySaver } from "@langchain/langgraph";
import { refusal } from "../adapter/refusal.ts";
import { dump, load } from "./values.ts";

type Histories = Awaited<ReturnType<MemorySaver["getDeltaChannelHistory"]>>;

/**
 * The graph's last checkpoint. The fields that grow come first, so that each state's text begins like the one before,
 * which keeps deltas small.
 */
export interface Saved {
  /** A DeltaChannel's value is in no checkpoint: it is rebuilt from these writes. */
  histories: unknown;
  values: unknown;
  /** Those that were compiled with `checkpointer: true`, and so remember one invocation in the next. */
  subgraphs?: Kept[];
  checkpoint: Omit<Checkpoint, "channel_values">;
  metadata: CheckpointMetadata;
  recursionLimit: number | undefined;
}

/** A checkpoint as `MemorySaver` holds it, with the writes that were made on top of it. */
interface Kept {
  namespace: string;
  id: string;
  entry: MemorySaver["storage"][string][string][string];
  writes: MemorySaver["writes"][string] | undefined;
}

/** Any other subgraph has the id of its parent's task in its namespace. */
const remembers = (namespace: string) => namespace !== "" && !namespace.includes(":");

/** Holds its checkpoints in the form that `dump` gives, where a `MemorySaver` would hold bytes. */
class DumpingSaver extends MemorySaver {
  protected readonly threadId: string;

  constructor(threadId: string) {
    super({
      dumpsTyped: async (value) => ["json", dump(value) as Uint8Array],
      loadsTyped: (_type, dumped) => load(dumped),
    });
    this.threadId = threadId;
  }

  /** What the graphs in these namespaces need to go on. Only a DeltaChannel needs more than the last checkpoint. */
  keep(isWanted: (namespace: string) => boolean = () => true): Kept[] {
    const graphs = Object.entries(this.storage[this.threadId] ?? {}).filter(([namespace]) => isWanted(namespace));
    return graphs.flatMap(([namespace, checkpoints]) => {
      const all = Object.entries(checkpoints).sort(([a], [b]) => (a < b ? -1 : 1));
      const hasDeltas = all.some(([, [, metadata]]) => "counters_since_delta_snapshot" in metadata);
      return all.slice(hasDeltas ? 0 : -1).map(([id, entry]) => {
        const writes = this.writes[this.#writesKey(namespace, id)];
        return { namespace, id, entry, writes };
      });
    });
  }

  restore(kept: Kept[] = []): void {
    const graphs = this.storage[this.threadId] ?? Object.create(null);
    this.storage[this.threadId] = graphs;
    for (const { namespace, id, entry, writes } of kept) {
      graphs[namespace] = { ...graphs[namespace], [id]: entry };
      if (writes) this.writes[this.#writesKey(namespace, id)] = { ...writes };
    }
  }

  #writesKey(namespace: string, id: string): string {
    return JSON.stringify([this.threadId, namespace, id]);
  }
}

/** A checkpointer for the graphs that one run of a tool invokes. */
export class ToolSaver extends DumpingSaver {
  /** Kept here too, because the tool may catch it. */
  refusal: Error | undefined;
  readonly #toolName: string;

  constructor(threadId: string, toolName: string, kept: unknown) {
    super(threadId);
    this.#toolName = toolName;
    this.restore(kept as Kept[] | undefined);
  }

  override async getTuple(config: RunnableConfig) {
    if (!remembers(config.configurable?.checkpoint_ns ?? "")) return super.getTuple(config);
    const message = `A graph inside the tool ${this.#toolName} has checkpointer: true, and Pausepoint cannot keep its memory from one call to the next. Make it a node, or leave that option out.`;
    this.refusal = refusal(message);
    throw this.refusal;
  }
}

/** A checkpointer that lasts for one step. It starts from the run's state, and gives the next. */
export class StepSaver extends DumpingSaver {
  wasInterrupted = false;
  readonly #thread: RunnableConfig;
  readonly #onSuperstep: () => void;
  #earlier: Histories = {};
  #recursionLimit: number | undefined;

  constructor(threadId: string, onSuperstep: () => void) {
    super(threadId);
    this.#thread = { configurable: { thread_id: threadId, checkpoint_ns: "" } };
    this.#onSuperstep = onSuperstep;
  }

  async load({ histories, values, subgraphs, checkpoint, metadata }: Saved): Promise<void> {
    this.#earlier = await load(histories);
    this.restore(subgraphs);
    await super.put(this.#thread, { ...checkpoint, channel_values: await load(values) }, metadata);
  }

  async save(deltaChannels: string[]): Promise<Saved> {
    const last = await this.getTuple(this.#thread);
    if (!last?.metadata) throw new Error("The graph stopped without a checkpoint");
    const { channel_values: values, ...checkpoint } = last.checkpoint;
    const channels = deltaChannels.filter((name) => !(name in values));
    return {
      histories: dump(await this.getDeltaChannelHistory({ config: last.config, channels })),
      values: dump("messages" in values ? { messages: values.messages, ...values } : values),
      subgraphs: this.keep(remembers),
      checkpoint,
      metadata: last.metadata,
      recursionLimit: this.#recursionLimit,
    };
  }

  /**
   * LangGraph takes each step for the resumption of an interrupted graph, and tells the subgraphs so. One that remembers
   * would then ignore its input, and give the output of its last invocation.
   */
  override getTuple(config: RunnableConfig) {
    const { configurable = {} } = config;
    if (!this.wasInterrupted && remembers(configurable.checkpoint_ns ?? "")) configurable.__pregel_resuming = false;
    return super.getTuple(config);
  }

  override async put(config: RunnableConfig, checkpoint: Checkpoint, metadata: CheckpointMetadata) {
    const stored = await super.put(config, checkpoint, metadata);
    // A subgraph runs whole within its parent's superstep: stopping it would repeat the node code that called it.
    if (!config.configurable?.checkpoint_ns && metadata.source === "loop") {
      this.#recursionLimit = config.recursionLimit;
      this.#onSuperstep();
    }
    return stored;
  }

  override async getDeltaChannelHistory(options: { config: RunnableConfig; channels: string[] }): Promise<Histories> {
    const histories = await super.getDeltaChannelHistory(options);
    if (options.config.configurable?.checkpoint_ns) return histories;
    for (const [name, history] of Object.entries(histories)) {
      const earlier = this.#earlier[name];
      if (earlier && !("seed" in history))
        histories[name] = { ...earlier, writes: [...earlier.writes, ...history.writes] };
    }
    return histories;
  }
}
