import type { AgentCode } from "@/lib/contract/assurance/drills";
import type { WorkerRecord } from "@/lib/domain/engine/model/records";
import { versionOn } from "@/lib/domain/engine/model/versions";

export function sameCode(a: AgentCode, b: AgentCode): boolean {
  return a.version === b.version && (a.build ?? "") === (b.build ?? "");
}

export function distinctCode(all: AgentCode[]): AgentCode[] {
  return all.filter((code, index) => all.findIndex((other) => sameCode(code, other)) === index);
}

/** Each version and build that these workers run the agent at. */
export function codeOn(workers: Pick<WorkerRecord, "agents" | "build">[], agent: string): AgentCode[] {
  return distinctCode(
    workers.flatMap((worker) => {
      const version = versionOn(worker, agent);
      return version === undefined ? [] : { version, build: worker.build };
    }),
  );
}

export function newestVersion(all: AgentCode[]): number | null {
  return all.length > 0 ? Math.max(...all.map(({ version }) => version)) : null;
}

export function nameOfCode({ version, build }: AgentCode): string {
  return build ? `v${version}, build ${build}` : `v${version}`;
}
