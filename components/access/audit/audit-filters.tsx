import { useQuery } from "@tanstack/react-query";
import { Button } from "@/components/shared/ui/button";
import { FilterDay, type FilterOption, FilterSelect } from "@/components/shared/ui/filter-fields";
import { SearchBox } from "@/components/shared/ui/search-box";
import { auditChoicesQuery, auditFilterNames, auditFiltersOf } from "@/lib/client/access/queries";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { Params } from "@/lib/contract/request";
import { identityOf } from "@/lib/domain/access/audit/reading";
import { kindWords } from "@/lib/domain/access/audit/words";

const byWords = (a: FilterOption, b: FilterOption) => a[1].localeCompare(b[1], "en");

export function AuditFilters() {
  const [params, setParams] = useUrlParams();
  const filters = auditFiltersOf(params);
  const { kinds = [], actors = [] } = useQuery(auditChoicesQuery).data ?? {};
  const change = (changed: Params) => setParams({ ...changed, cursor: null });
  // A member is chosen by their address, which stays the same if they are removed and join again.
  const people = new Map(
    actors.map((actor) => {
      const identity = identityOf(actor, actor.email);
      return [actor.email ?? actor.id, identity ? `${actor.name} (${identity})` : actor.name];
    }),
  );
  // The API's `about` and `action` are taken from the address too. They show in the field that is nearest to each.
  return (
    <div className="flex flex-wrap items-center gap-2">
      <SearchBox
        label="Search the audit trail"
        placeholder="Person, agent, reason or id"
        value={filters.q ?? filters.about ?? ""}
        className="grow-3 basis-64"
        onSearch={(q) => change({ q, about: null })}
      />
      <FilterSelect
        label="Who"
        any="Anyone"
        value={filters.actor}
        options={[...people].sort(byWords)}
        onChange={(actor) => change({ actor })}
      />
      <FilterSelect
        label="What"
        any="Anything"
        value={filters.kind ?? filters.action}
        options={kinds.map((kind): FilterOption => [kind, kindWords(kind)]).sort(byWords)}
        onChange={(kind) => change({ kind, action: null })}
      />
      <FilterDay label="From" at={filters.from} shiftDays={0} onChange={(from) => change({ from })} />
      <FilterDay label="To" at={filters.before} shiftDays={1} onChange={(before) => change({ before })} />
      {auditFilterNames.some((name) => filters[name]) && (
        <Button
          variant="ghost"
          onClick={() => change(Object.fromEntries(auditFilterNames.map((name) => [name, null])))}
        >
          Clear the filters
        </Button>
      )}
    </div>
  );
}
