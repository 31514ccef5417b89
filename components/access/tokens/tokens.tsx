"use client";

import { useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { ReasonField } from "@/components/access/team/parts";
import { CommandFooter } from "@/components/shared/command-dialog";
import { Badge } from "@/components/shared/ui/badge";
import { Dialog } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { Form } from "@/components/shared/ui/form";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Pager } from "@/components/shared/ui/pager";
import { Card } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { Ago, Time } from "@/components/shared/ui/time";
import { useCommand } from "@/components/shared/use-command";
import { revokeTokenAction } from "@/lib/actions/access";
import { tokensQuery } from "@/lib/client/access/queries";
import { useNow } from "@/lib/client/shared/live/provider";
import { useNamedProject } from "@/lib/client/shared/viewer";
import type { TokenView } from "@/lib/contract/access/tokens";
import { EVERY_AGENT } from "@/lib/contract/shared/codes";
import { describeProject } from "@/lib/domain/shared/project-words";
import { CreateTokenButton } from "./create-token-button";

export function Tokens() {
  const query = useQuery(tokensQuery(useSearchParams().get("cursor") || undefined));
  return (
    <Page>
      <PageHeader
        title="Tokens"
        description="For workers, attached agents, scripts and the command line. Only a hash of each is stored."
        actions={<CreateTokenButton />}
      />
      <Card className="overflow-clip">
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <EmptyState icon={<KeyRound />} title="No tokens yet">
                Create one with the worker role, and give it to your worker as PAUSEPOINT_TOKEN.
              </EmptyState>
            ) : (
              <TokenTable tokens={items} />
            )
          }
        </Loaded>
        <Pager nextCursor={query.data?.nextCursor ?? null} />
      </Card>
    </Page>
  );
}

function TokenTable({ tokens }: { tokens: TokenView[] }) {
  return (
    <Table label="Tokens" className="table-fixed">
      <thead>
        <tr>
          <Th>Name</Th>
          <Th className="w-20 md:w-32">Role</Th>
          <Th className="w-32 max-md:hidden">Last used</Th>
          <Th className="max-md:hidden">Created</Th>
          <Th className="w-24">
            <span className="sr-only">Actions</span>
          </Th>
        </tr>
      </thead>
      <tbody>
        {tokens.map((token) => (
          <TokenRow key={token.id} token={token} />
        ))}
      </tbody>
    </Table>
  );
}

function TokenRow({ token }: { token: TokenView }) {
  const { name, role, agents, project, expiresAt, lastUsedAt, createdAt, createdBy, revokedAt } = token;
  const now = useNow(expiresAt === null ? null : 1000);
  const hasExpired = expiresAt !== null && Date.parse(expiresAt) <= now;
  const reach = [
    agents && `for ${agents.includes(EVERY_AGENT) ? "every agent" : agents.join(", ")}`,
    useNamedProject() && `in ${describeProject(project)}`,
  ];
  const lastUse = lastUsedAt ? <Ago at={lastUsedAt} /> : "no use on record";
  return (
    <Tr className="h-11">
      <Td className="wrap-anywhere">
        <p className="font-medium">{name}</p>
        <div className="text-ink-soft text-xs">
          <p>
            {reach
              .filter(Boolean)
              .join(" ")
              .replace(/^./, (initial) => initial.toUpperCase())}
          </p>
          {expiresAt && !revokedAt && (
            <p>
              {hasExpired ? "Expired" : "Expires"} <Ago at={expiresAt} />
            </p>
          )}
          <p className="md:hidden">Last used: {lastUse}</p>
        </div>
      </Td>
      <Td className="capitalize">{role}</Td>
      <Td className="text-ink-soft max-md:hidden">{lastUse}</Td>
      <Td className="truncate text-ink-soft max-md:hidden">
        <Time at={createdAt} /> by {createdBy.name}
      </Td>
      <Td className="text-right">
        {revokedAt ? (
          <Badge>Revoked</Badge>
        ) : hasExpired ? (
          <Badge tone="warn">Expired</Badge>
        ) : (
          <RevokeButton token={token} />
        )}
      </Td>
    </Tr>
  );
}

function RevokeButton({ token }: { token: TokenView }) {
  const { send, pending, error } = useCommand(revokeTokenAction, { inlineError: true });
  const draft = `revoke token ${token.id}`;
  return (
    <Dialog
      title={`Revoke ${token.name}?`}
      description="Whatever uses it loses access for good. A worker's runs go on elsewhere, from their checkpoints. An attached agent can no longer pass the gate."
      trigger={
        <DraftButton draft={draft} size="sm" aria-label={`Revoke ${token.name}`}>
          Revoke
        </DraftButton>
      }
    >
      <Form draft={draft} onSubmit={(field) => send({ id: token.id, reason: field("reason") })}>
        <ReasonField />
        <CommandFooter error={error} variant="destroy" pending={pending}>
          Revoke
        </CommandFooter>
      </Form>
    </Dialog>
  );
}
