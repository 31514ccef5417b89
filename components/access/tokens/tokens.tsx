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
import { Time } from "@/components/shared/ui/time";
import { useCommand } from "@/components/shared/use-command";
import { revokeTokenAction } from "@/lib/actions/access";
import { tokensQuery } from "@/lib/client/access/queries";
import type { TokenView } from "@/lib/contract/access/tokens";
import { EVERY_AGENT } from "@/lib/contract/shared/codes";
import { CreateTokenButton } from "./create-token-button";

export function Tokens() {
  const query = useQuery(tokensQuery(useSearchParams().get("cursor") || undefined));
  return (
    <Page>
      <PageHeader
        title="Tokens"
        description="For workers, scripts and the command line. Only a hash of each is stored."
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
          <Th className="max-md:hidden">Created</Th>
          <Th className="w-24">
            <span className="sr-only">Actions</span>
          </Th>
        </tr>
      </thead>
      <tbody>
        {tokens.map((token) => (
          <Tr key={token.id} className="h-11">
            <Td className="wrap-anywhere">
              <p className="font-medium">{token.name}</p>
              {token.agents && (
                <p className="text-ink-soft text-xs">
                  For {token.agents.includes(EVERY_AGENT) ? "every agent" : token.agents.join(", ")}
                </p>
              )}
            </Td>
            <Td className="capitalize">{token.role}</Td>
            <Td className="truncate text-ink-soft max-md:hidden">
              <Time at={token.createdAt} /> by {token.createdBy.name}
            </Td>
            <Td className="text-right">{token.revokedAt ? <Badge>Revoked</Badge> : <RevokeButton token={token} />}</Td>
          </Tr>
        ))}
      </tbody>
    </Table>
  );
}

function RevokeButton({ token }: { token: TokenView }) {
  const { send, pending, error } = useCommand(revokeTokenAction, { inlineError: true });
  const draft = `revoke token ${token.id}`;
  return (
    <Dialog
      title={`Revoke ${token.name}?`}
      description="Whatever uses it loses access for good. A worker's runs go on elsewhere, from their checkpoints."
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
