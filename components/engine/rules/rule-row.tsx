import { CirclePause, Eye } from "lucide-react";
import { ScopeName } from "@/components/engine/status/scope-name";
import { Badge } from "@/components/shared/ui/badge";
import { TextLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import { Ago } from "@/components/shared/ui/time";
import { rulePath } from "@/lib/domain/engine/rules/paths";
import { describeStoredCondition, describeTripCounts } from "@/lib/domain/engine/rules/trip-words";
import { nameOfRule } from "@/lib/domain/engine/rules/warnings";
import type { Rule } from "@/sdk/src/protocol";
import { DeleteRuleButton, ModeButton, RuleEditor } from "./rule-buttons";

export function RuleRow({ rule }: { rule: Rule }) {
  const { id, scope, when, mode, problem, warnings, trips } = rule;
  const name = nameOfRule(rule);
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2">
        <div className="wrap-anywhere min-w-0 flex-1 basis-72">
          <div className="flex flex-wrap items-center gap-x-2">
            <h3 className="min-w-0 font-medium">
              <TextLink href={rulePath(id)}>{name}</TextLink>
            </h3>
            <Badge tone={mode === "pause" ? "held" : "neutral"}>
              {mode === "pause" ? <CirclePause aria-hidden /> : <Eye aria-hidden />}
              {mode === "pause" ? "Pauses" : "Observes"}
            </Badge>
          </div>
          <p>
            {describeStoredCondition(when)}
            <span className="text-ink-soft">
              {" · "}
              <ScopeName scope={scope} />
            </span>
          </p>
          <p className="text-ink-soft text-xs">
            {describeTripCounts(trips)}
            {trips.lastAt && (
              <>
                {" · latest "}
                <Ago at={trips.lastAt} />
              </>
            )}
          </p>
        </div>
        <div className="flex flex-wrap gap-2">
          <ModeButton rule={rule} />
          <RuleEditor rule={rule} size="sm" aria-label={`Edit ${name}`}>
            Edit
          </RuleEditor>
          <DeleteRuleButton rule={rule} />
        </div>
      </div>
      {warnings.length > 0 && (
        <Notice tone="warn" title="Check this rule">
          {warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </Notice>
      )}
      {problem && (
        <Notice tone="bad" title="This rule could not be evaluated, and may miss what it is for">
          {problem}
        </Notice>
      )}
    </li>
  );
}
