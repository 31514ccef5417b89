import { RowHead, Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { useNow } from "@/lib/client/shared/live/provider";
import type { SchedulePlan } from "@/lib/contract/assurance/drill-schedules";
import type { AgentTrust } from "@/lib/contract/assurance/trust";
import { lapsesFirst } from "@/lib/domain/assurance/drills/renewal";
import { useScheduleTimeFormat } from "./next-times";

/** `proofs` are the agents whose proof these drills could renew. */
export function PlanTable({ items, proofs }: { items: SchedulePlan["items"]; proofs: AgentTrust[] }) {
  const timeZone = items[0]?.timeZone ?? "UTC";
  const format = useScheduleTimeFormat(timeZone);
  const now = useNow(null);
  return (
    <Table label="When each agent will be drilled">
      {items.some(({ isMoved }) => isMoved) && (
        <caption className="px-4 pt-2 text-left text-ink-faint text-xs">
          * This drill or a later one falls in a blackout, and waits for its end.
        </caption>
      )}
      <thead>
        <tr>
          <Th>Agent</Th>
          <Th className="max-sm:hidden">Schedule</Th>
          <Th className="whitespace-normal!">First drill, in {timeZone.replaceAll("_", " ")}</Th>
        </tr>
      </thead>
      <tbody>
        {items.map(({ agent, inWords, nextTimes: [first = ""], isMoved }) => {
          const lapsesAt = proofs.find((each) => each.agent === agent)?.proofLapsesAt;
          return (
            <Tr key={agent}>
              <RowHead className="wrap-anywhere">{agent}</RowHead>
              <Td className="text-ink-soft max-sm:hidden">{inWords}</Td>
              <Td>
                <time dateTime={first}>{format(first)}</time>
                {isMoved && " *"}
                {lapsesAt && lapsesFirst(Date.parse(lapsesAt), Date.parse(first), now) && (
                  <p className="text-warn text-xs">Its proof lapses before then.</p>
                )}
              </Td>
            </Tr>
          );
        })}
      </tbody>
    </Table>
  );
}
