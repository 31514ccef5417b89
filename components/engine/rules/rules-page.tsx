"use client";

import { useQuery } from "@tanstack/react-query";
import { Gauge, Plus } from "lucide-react";
import { Dialog } from "@/components/shared/ui/dialog";
import { ButtonLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Pager } from "@/components/shared/ui/pager";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { rulesQuery, tripFiltersOf, tripsQuery } from "@/lib/client/engine/rule-queries";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { Rule } from "@/sdk/src/protocol";
import { RuleEditor } from "./rule-buttons";
import { RuleForm, type RuleWording } from "./rule-form";
import { RuleRow } from "./rule-row";
import { TripList } from "./trip-list";

export function RulesPage({ suggestion }: { suggestion: RuleWording | undefined }) {
  const [params, setParams] = useUrlParams();
  const filters = tripFiltersOf(params);
  const ruleId = filters.ruleId?.toLowerCase();
  const rules = useQuery(rulesQuery);
  const trips = useQuery(tripsQuery(filters));
  const dropSuggestion = () => setParams({ draft: null });
  return (
    <Page>
      <PageHeader
        title="Rules"
        description="A rule watches for loops, spending, effects or failures, and can pause a run before a person could."
        actions={
          <RuleEditor variant="primary" icon={<Plus />}>
            Add a rule
          </RuleEditor>
        }
      />
      <Section
        flush
        title={ruleId ? "One rule" : "All rules"}
        actions={
          ruleId && (
            <ButtonLink size="sm" href="/rules">
              Show all rules
            </ButtonLink>
          )
        }
      >
        <Loaded query={rules}>{({ items }) => <RuleList rules={items} onlyId={ruleId} />}</Loaded>
      </Section>
      <Section
        flush
        title={ruleId ? "Its trips" : "Trips"}
        description="Each time that a limit was reached, newest first."
      >
        <Loaded query={trips}>
          {({ items, nextCursor }) => (
            <>
              {items.length > 0 ? (
                <TripList trips={items} />
              ) : (
                <EmptyState title="No trips">
                  To see what a rule would have caught, edit it and press Try it.
                </EmptyState>
              )}
              <Pager nextCursor={nextCursor} />
            </>
          )}
        </Loaded>
      </Section>
      {suggestion && (
        <Dialog wide title="Add the suggested rule" open={params.has("draft")} onOpenChange={dropSuggestion}>
          <RuleForm draft={`suggested rule ${JSON.stringify(suggestion)}`} start={suggestion} close={dropSuggestion} />
        </Dialog>
      )}
    </Page>
  );
}

function RuleList({ rules, onlyId }: { rules: Rule[]; onlyId: string | undefined }) {
  const shown = rules.filter(({ id }) => id === (onlyId ?? id));
  if (shown.length === 0 && onlyId)
    return (
      <EmptyState title="There is no such rule">It may have been deleted. A deleted rule's trips stay.</EmptyState>
    );
  if (shown.length === 0) {
    return (
      <EmptyState icon={<Gauge />} title="No rules">
        Nothing is watching for a runaway. Add a rule, and try it on the recorded history before you let it pause.
      </EmptyState>
    );
  }
  return (
    <ul className="divide-y">
      {shown.map((rule) => (
        <RuleRow key={rule.id} rule={rule} />
      ))}
    </ul>
  );
}
