import type { ChildProcess } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { endProcess } from "@/server/shared/child-process";

export interface Launched {
  name: string;
  child: ChildProcess;
  output(): string;
}

const LAUNCH_ATTEMPTS = 20;

/** One worker's or replica's place in the fleet. When its process is ended, a new one can be started in its place. */
export class Slot<Process extends Launched> {
  /** `ended` has the processes that were ended on purpose, and `crashed` those that ended by themselves. */
  readonly ended: Process[] = [];
  readonly crashed: Process[] = [];
  /** On the wall clock. */
  readonly freezes: { frozen: Process; from: number; to: number }[] = [];
  current: Process | undefined;

  /** `launch` rejects if the process gives up before it is ready, as it may while others are down. */
  constructor(private readonly launch: () => Promise<Process>) {}

  async fill(): Promise<void> {
    for (let attempt = 1; !this.current; attempt++) {
      this.current = await this.launch().catch((error) => {
        if (attempt === LAUNCH_ATTEMPTS) throw error;
        return setTimeout(250, undefined);
      });
    }
    const launched = this.current;
    launched.child.once("exit", () => {
      if (this.current !== launched) return;
      this.crashed.push(launched);
      this.current = undefined;
    });
  }

  async stop(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    const leaving = this.current;
    if (!leaving) return;
    this.current = undefined;
    this.ended.push(leaving);
    await endProcess(leaving.child, signal);
  }

  async replace(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    await this.stop(signal);
    await this.fill();
  }

  async freeze(ms: number): Promise<void> {
    const [frozen, from] = [this.current, Date.now()];
    const child = frozen?.child;
    // A stopped process cannot notice that its parent has gone.
    const thaw = () => void child?.kill("SIGCONT");
    process.once("exit", thaw);
    child?.kill("SIGSTOP");
    await setTimeout(ms);
    process.off("exit", thaw);
    thaw();
    if (frozen) this.freezes.push({ frozen, from, to: Date.now() });
  }
}
