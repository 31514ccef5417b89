import type { RunnableConfig } from "@langchain/core/runnables";
import { type Checkpoint, type CheckpointMetadata, MemorySaver } from "@langchain/langgraph";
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
  checkpoint: Omit<Checkpoint, "channel_values">;
  metadata: CheckpointMetadata;
  recursionLimit: number | undefined;
}

/** A checkpointer that lasts for one step. It starts from the run's state, and gives the next. */
export class StepSaver extends MemorySaver {
  readonly #thread: RunnableConfig;
  readonly #onSuperstep: () => void;
  #earlier: Histories = {};
  #recursionLimit: number | undefined;

  constructor(threadId: string, onSuperstep: () => void) {
    super();
    this.#thread = { configurable: { thread_id: threadId, checkpoint_ns: "" } };
    this.#onSuperstep = onSuperstep;
  }

  async load({ histories, values, checkpoint, metadata }: Saved): Promise<void> {
    this.#earlier = await load(histories);
    await super.put(this.#thread, { ...checkpoint, channel_values: await load(values) }, metadata);
  }

  async save(deltaChannels: string[]): Promise<Saved> {
    const last = await this.getTuple(this.#thread);
    if (!last?.metadata) throw new Error("The graph stopped without a checkpoint");
    const { channel_values: values, ...checkpoint } = last.checkpoint;
    const channels = deltaChannels.filter((name) => !(name in values));
    return {
      histories: await dump(await this.getDeltaChannelHistory({ config: last.config, channels })),
      values: await dump("messages" in values ? { messages: values.messages, ...values } : values),
      checkpoint,
      metadata: last.metadata,
      recursionLimit: this.#recursionLimit,
    };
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
