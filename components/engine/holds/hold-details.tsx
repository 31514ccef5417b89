"use client";

import { useState } from "react";
import { Button } from "@/components/shared/ui/button";
import { Field, Input, Select } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Card } from "@/components/shared/ui/section";
import { Ago, useTimeFormat } from "@/components/shared/ui/time";
import { toast } from "@/components/shared/ui/toast";
import { useCommand } from "@/components/shared/use-command";
import { amendHoldAction } from "@/lib/actions/engine";
import { useNow } from "@/lib/client/shared/live/provider";
import { useDenial } from "@/lib/client/shared/viewer";
import { formatDuration } from "@/lib/domain/shared/format";
import type { Hold } from "@/sdk/src/protocol";
import { ReleaseNote } from "./release-note";

const MINUTE_MS = 60_000;
const lengthsMs = [5, 15, 60, 240, 1440].map((minutes) => minutes * MINUTE_MS);

export function HoldDetails({ hold }: { hold: Hold }) {
  return (
    <Card className="grid content-start gap-4 p-4 sm:max-xl:grid-cols-2">
      <Reason hold={hold} />
      {hold.releasedAt === null && <EndTime hold={hold} />}
      <ReleaseNote hold={hold} />
    </Card>
  );
}

function Reason({ hold }: { hold: Hold }) {
  const denial = useDenial("operate");
  const [editing, setEditing] = useState(false);
  // Saving removes the form, so the focus then moves to the Edit button instead of being lost.
  const [hasSaved, setHasSaved] = useState(false);
  const { send, pending } = useCommand(amendHoldAction, {
    onDone() {
      setEditing(false);
      setHasSaved(true);
    },
  });
  // Once someone has begun to type, a reason from a colleague must not take the field away.
  if (denial || (hold.reason !== null && !editing)) {
    return (
      <div className="min-w-0">
        <div className="flex items-start justify-between">
          <h2 className="font-medium">Reason</h2>
          <Button
            variant="ghost"
            size="sm"
            className="-my-1"
            aria-label="Edit the reason"
            autoFocus={hasSaved}
            disabledReason={denial}
            onClick={() => setEditing(true)}
          >
            Edit
          </Button>
        </div>
        <p className="wrap-anywhere mt-1 line-clamp-5 min-h-8 text-ink-soft" title={hold.reason ?? undefined}>
          {hold.reason ?? "No reason given."}
        </p>
      </div>
    );
  }
  return (
    <Form
      draft={`hold reason ${hold.id}`}
      className="flex flex-wrap items-end gap-2"
      onSubmit={(field) => send({ holdId: hold.id, reason: field("reason") })}
    >
      <Field label="Why did you pause?" className="flex-1">
        <Input
          name="reason"
          defaultValue={hold.reason ?? ""}
          placeholder="Your team will see this"
          maxLength={2000}
          autoComplete="off"
          autoFocus={editing}
          onChange={() => setEditing(true)}
        />
      </Field>
      <Button type="submit" pending={pending} aria-label="Save the reason">
        Save
      </Button>
    </Form>
  );
}

function EndTime({ hold }: { hold: Hold }) {
  const denial = useDenial("operate");
  const now = useNow();
  const format = useTimeFormat();
  const { send, pending } = useCommand(amendHoldAction, {
    onDone: ({ endsAt }) =>
      toast(
        endsAt ? `This hold will be released automatically at ${format(endsAt)}.` : "This hold now has no end time.",
      ),
  });
  const save = (choice: string) => {
    const endsAt = choice === "never" ? null : new Date(now + Number(choice)).toISOString();
    return send({ holdId: hold.id, endsAt });
  };
  return (
    <div>
      <Form
        draft={`hold end ${hold.id}`}
        className="flex flex-wrap items-end gap-2"
        onSubmit={(field) => (field("end") === "kept" ? undefined : save(field("end")))}
      >
        <Field label="Resume by itself" className="flex-1">
          <Select key={hold.endsAt} name="end" defaultValue={hold.endsAt ? "kept" : "never"}>
            {hold.endsAt && <option value="kept">At {format(hold.endsAt)}</option>}
            <option value="never">Never</option>
            {lengthsMs.map((ms) => (
              <option key={ms} value={ms}>
                In {formatDuration(ms)}
              </option>
            ))}
          </Select>
        </Field>
        <Button type="submit" pending={pending} disabledReason={denial} aria-label="Set the end time">
          Set
        </Button>
      </Form>
      <p className="mt-1 text-ink-faint text-xs">
        {hold.endsAt ? (
          <>
            {hold.source === "drill" ? "Its drill will release it at the latest" : "Its runs are released"}{" "}
            <Ago at={hold.endsAt} />.
            {hold.source === "drill" && " If you change this, the drill ends and the hold becomes yours."}
          </>
        ) : (
          "This hold stays in force until someone presses Resume."
        )}
      </p>
    </div>
  );
}
