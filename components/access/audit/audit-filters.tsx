import { useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { Button } from "@/components/shared/ui/button";
import { Field, Input, Select } from "@/components/shared/ui/field";
import { actionWords } from "@/lib/client/access/audit-words";
import { auditChoicesQuery, auditFiltersOf } from "@/lib/client/access/queries";
import { useHydrated } from "@/lib/client/shared/live/provider";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { Params } from "@/lib/contract/request";

type Option = [value: string, label: string];

/** Converts an instant to the local-time text that a datetime-local field takes. */
function toLocal(iso: string | undefined): string {
  const at = new Date(iso ?? Number.NaN);
  return Number.isNaN(at.getTime())
    ? ""
    : new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** Gives null until the year is complete, so that a half-typed date does not filter the list. */
function fromLocal(text: string): string | null {
  return /^2\d{3}-/.test(text) ? new Date(text).toISOString() : null;
}

function Options({ all, options, chosen }: { all: string; options: Option[]; chosen: string }) {
  const isListed = chosen === "" || options.some(([value]) => value === chosen);
  const sorted = options.toSorted((a, b) => a[1].localeCompare(b[1], "en"));
  return [["", all], ...sorted, ...(isListed ? [] : [[chosen, chosen]])].map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

export function AuditFilters() {
  const [params, setParams] = useUrlParams();
  const { action = "", actor = "", about, before } = auditFiltersOf(params);
  const { actions = [], actors = [] } = useQuery(auditChoicesQuery).data ?? {};
  const hydrated = useHydrated();
  const typed = useRef<HTMLDivElement>(null);
  const set = (change: Params) => setParams({ ...change, cursor: null });
  function clear() {
    for (const input of typed.current?.querySelectorAll("input") ?? []) input.value = "";
    set({ action: null, actor: null, about: null, before: null });
  }
  return (
    <div ref={typed} className="grid grid-cols-2 items-end gap-3 border-b p-4 lg:grid-cols-[1fr_1fr_1fr_1fr_auto]">
      <Field label="Who">
        <Select value={actor} onChange={({ target }) => set({ actor: target.value })}>
          <Options
            all="Anyone"
            chosen={actor}
            options={actors.map(({ id, name, kind }) => [id, kind === "token" ? `${name} (token)` : name])}
          />
        </Select>
      </Field>
      <Field label="What">
        <Select value={action} onChange={({ target }) => set({ action: target.value })}>
          <Options all="Anything" chosen={action} options={actions.map((name) => [name, actionWords(name)])} />
        </Select>
      </Field>
      <Field label="Run or hold" className="max-sm:col-span-2">
        <Input
          defaultValue={about}
          placeholder="Its full id"
          maxLength={100}
          spellCheck={false}
          onChange={({ target }) => set({ about: target.value.trim() })}
        />
      </Field>
      <Field label="Before" className="max-sm:col-span-2">
        <Input
          key={String(hydrated)}
          type="datetime-local"
          defaultValue={hydrated ? toLocal(before) : ""}
          onChange={({ target }) => set({ before: fromLocal(target.value) })}
        />
      </Field>
      <Button
        className="max-lg:col-span-2 max-lg:disabled:hidden"
        disabled={!(action || actor || about || before)}
        onClick={clear}
      >
        Clear
      </Button>
    </div>
  );
}
