import type { AgentView } from "@/lib/domain/engine/views/fleet";
import { plural } from "@/lib/domain/shared/format";

/** The versions and builds that connected workers run. */
export function Connected({ agent: { connected, runs } }: { agent: AgentView }) {
  if (connected.length === 0) {
    return <span className={Object.keys(runs).length > 0 ? "font-medium text-warn" : "text-ink-faint"}>No worker</span>;
  }
  return connected.map(({ version, build, workers }) => (
    <span key={`${version} ${build}`} className="wrap-anywhere block">
      v{version} {build && <span className="font-mono text-ink-soft text-xs">{build} </span>}
      <span className="whitespace-nowrap text-ink-faint">on {plural(workers, "worker")}</span>
    </span>
  ));
}
