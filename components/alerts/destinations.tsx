import { useQuery } from "@tanstack/react-query";
import { Plus, Send } from "lucide-react";
import { CommandFooter } from "@/components/shared/command-dialog";
import { Badge } from "@/components/shared/ui/badge";
import { Button } from "@/components/shared/ui/button";
import { Dialog } from "@/components/shared/ui/dialog";
import { Form } from "@/components/shared/ui/form";
import { Notice } from "@/components/shared/ui/notice";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { toast } from "@/components/shared/ui/toast";
import { useCommand } from "@/components/shared/use-command";
import { enableDestinationAction, removeDestinationAction, sendTestAlertAction } from "@/lib/actions/alerts";
import { destinationsQuery } from "@/lib/client/alerts/queries";
import type { DestinationView } from "@/lib/contract/alerts/alerts";
import { alertKindNames } from "@/lib/domain/alerts/kinds";
import { DestinationDialog } from "./destination-dialog";

export function Destinations() {
  const query = useQuery(destinationsQuery);
  const add = <DestinationDialog icon={<Plus />}>Add a destination</DestinationDialog>;
  return (
    <Section title="Destinations" actions={add} flush>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon={<Send />} title="Alerts are not sent anywhere yet">
              Add a webhook or a Slack channel to get alerts when nobody is watching the dashboard.
            </EmptyState>
          ) : (
            <ul className="divide-y">
              {items.map((destination) => (
                <DestinationRow key={destination.id} destination={destination} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

function DestinationRow({ destination }: { destination: DestinationView }) {
  const { id, name, kind, host, alertKinds, disabled } = destination;
  const test = useCommand(sendTestAlertAction, {
    onDone({ status, attempts }) {
      if (status === "delivered") toast(`${name} received the test alert.`);
      else toast(`The test of ${name} failed. ${attempts.at(-1)?.error ?? ""}`, "bad");
    },
  });
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-2.5">
      <div className="wrap-anywhere min-w-0 flex-1 basis-64">
        <span className="mr-2 font-medium">{name}</span>
        <Badge>{kind === "slack" ? "Slack" : "Webhook"}</Badge>
        <p className="text-ink-soft text-xs">
          {host} · {alertKinds?.map((wanted) => alertKindNames[wanted]).join(", ") ?? "All alerts about problems"}
        </p>
      </div>
      <div className="flex gap-2">
        <Button
          size="sm"
          aria-label={`Test ${name}`}
          pending={test.pending}
          onClick={() => test.send({ destinationId: id })}
        >
          Test
        </Button>
        <DestinationDialog destination={destination} size="sm" aria-label={`Edit ${name}`}>
          Edit
        </DestinationDialog>
        <RemoveButton id={id} name={name} />
      </div>
      {disabled && <DisabledNotice id={id} name={name} {...disabled} />}
    </li>
  );
}

function DisabledNotice({ id, name, at, reason }: { id: string; name: string; at: string; reason: string }) {
  const { send, pending } = useCommand(enableDestinationAction, { onDone: () => toast(`${name} gets alerts again.`) });
  const enable = (
    <Button size="sm" aria-label={`Enable ${name}`} pending={pending} onClick={() => send({ destinationId: id })}>
      Enable
    </Button>
  );
  return (
    <div className="basis-full">
      <Notice tone="bad" title="Disabled: it gets no alerts" actions={enable}>
        Its receiver said that it is gone (<Time at={at} />
        ). {reason} Once a test gets through, enable it again.
      </Notice>
    </div>
  );
}

function RemoveButton({ id, name }: { id: string; name: string }) {
  const { send, pending, error } = useCommand(removeDestinationAction, { inlineError: true });
  const trigger = (
    <Button size="sm" aria-label={`Remove ${name}`}>
      Remove
    </Button>
  );
  return (
    <Dialog
      title={`Remove ${name}?`}
      description="It gets no more alerts, not even those that wait for a retry."
      trigger={trigger}
    >
      <Form draft={null} onSubmit={() => send({ destinationId: id })}>
        <CommandFooter error={error} variant="destroy" pending={pending}>
          Remove
        </CommandFooter>
      </Form>
    </Dialog>
  );
}
