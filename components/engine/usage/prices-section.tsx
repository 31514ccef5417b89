"use client";

import { useQuery } from "@tanstack/react-query";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Badge } from "@/components/shared/ui/badge";
import type { ButtonProps } from "@/components/shared/ui/button";
import { Field, Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { RowHead, Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { useCommand } from "@/components/shared/use-command";
import { removePriceAction, setPriceAction } from "@/lib/actions/engine";
import { pricesQuery } from "@/lib/client/engine/usage-queries";
import { useDenial } from "@/lib/client/shared/viewer";
import type { AnswerOf } from "@/lib/contract/operations";
import { formatPrice } from "@/lib/domain/engine/usage/words";

type Price = AnswerOf<"setPrice">;

export function PricesSection({ unpricedModels }: { unpricedModels: string[] }) {
  return (
    <div id="prices" className="scroll-mt-16">
      <Section
        flush
        title="Prices"
        description="In dollars for a million tokens. A price applies from when it is set, to calls that report no cost of their own."
        actions={<PriceButton>Add a price</PriceButton>}
      >
        <Loaded query={useQuery(pricesQuery)}>
          {({ items }) => {
            const missing = unpricedModels.filter((model) => !items.some((price) => price.model === model));
            return items.length + missing.length === 0 ? (
              <EmptyState title="No prices">A model that reports tokens and no cost will be listed here.</EmptyState>
            ) : (
              <PriceTable prices={items} missing={missing} />
            );
          }}
        </Loaded>
      </Section>
    </div>
  );
}

function PriceTable({ prices, missing }: { prices: Price[]; missing: string[] }) {
  return (
    <Table label="Prices">
      <thead>
        <tr>
          <Th className="w-full">Model</Th>
          <Th className="text-right">Input</Th>
          <Th className="text-right">Output</Th>
          <Th>
            <span className="sr-only">Actions</span>
          </Th>
        </tr>
      </thead>
      <tbody>
        {missing.map((model) => (
          <Tr key={model}>
            <RowHead className="wrap-anywhere font-medium">{model}</RowHead>
            <Td colSpan={2} className="text-right">
              <Badge tone="warn">No price</Badge>
            </Td>
            <Td className="text-right">
              <PriceButton model={model} aria-label={`Set price of ${model}`}>
                Set price
              </PriceButton>
            </Td>
          </Tr>
        ))}
        {prices.map((price) => (
          <Tr key={price.model}>
            <RowHead className="wrap-anywhere font-medium">{price.model}</RowHead>
            <Td className="text-right">{formatPrice(price.inputUsdPerMillion)}</Td>
            <Td className="text-right">{formatPrice(price.outputUsdPerMillion)}</Td>
            <Td>
              <div className="flex justify-end gap-1 max-sm:flex-col">
                <PriceButton model={price.model} price={price} aria-label={`Change the price of ${price.model}`}>
                  Change
                </PriceButton>
                <RemoveButton model={price.model} />
              </div>
            </Td>
          </Tr>
        ))}
      </tbody>
    </Table>
  );
}

interface PriceSubject {
  model?: string | undefined;
  price?: Price | undefined;
}

function PriceButton({ model, price, ...button }: PriceSubject & ButtonProps) {
  const draft = model === undefined ? "new price" : `price of ${model}`;
  return (
    <CommandDialog
      draft={draft}
      button={{ size: "sm", ...button, disabledReason: useDenial("administer") }}
      title={model === undefined ? "Add a price" : `Price of ${model}`}
      description="It applies to calls from now on. Costs that are on record stay as they are."
    >
      {(close) => <PriceForm draft={draft} model={model} price={price} close={close} />}
    </CommandDialog>
  );
}

function PriceForm({ draft, model, price, close }: PriceSubject & { draft: string; close(): void }) {
  const { send, pending, error } = useCommand(setPriceAction, { inlineError: true, onDone: close });
  const dollars = { type: "number", min: 0, step: "any", required: true };
  return (
    <Form
      draft={draft}
      onSubmit={(field) =>
        send({
          model: model ?? field("model"),
          inputUsdPerMillion: Number(field("inputUsdPerMillion")),
          outputUsdPerMillion: Number(field("outputUsdPerMillion")),
        })
      }
    >
      {model === undefined && (
        <Field label="Model" hint="Exactly as its calls report it.">
          <Input name="model" required />
        </Field>
      )}
      <Field label="Dollars for a million input tokens">
        <Input name="inputUsdPerMillion" {...dollars} defaultValue={price?.inputUsdPerMillion} />
      </Field>
      <Field label="Dollars for a million output tokens">
        <Input name="outputUsdPerMillion" {...dollars} defaultValue={price?.outputUsdPerMillion} />
      </Field>
      <CommandFooter error={error} pending={pending}>
        Save
      </CommandFooter>
    </Form>
  );
}

function RemoveButton({ model }: { model: string }) {
  const disabledReason = useDenial("administer");
  return (
    <CommandDialog
      draft={null}
      button={{
        size: "sm",
        variant: "ghost",
        children: "Remove",
        "aria-label": `Remove the price of ${model}`,
        disabledReason,
      }}
      title={`Remove the price of ${model}?`}
      description="Its calls will have no cost unless they report one, so rules on cost will no longer count them."
    >
      {(close) => <RemoveForm model={model} close={close} />}
    </CommandDialog>
  );
}

function RemoveForm({ model, close }: { model: string; close(): void }) {
  const { send, pending, error } = useCommand(removePriceAction, { inlineError: true, onDone: close });
  return (
    <Form draft={null} onSubmit={() => send({ model })}>
      <CommandFooter error={error} pending={pending}>
        Remove the price
      </CommandFooter>
    </Form>
  );
}
