import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Ledger, type Posting } from "./ledger.ts";
import { Locks } from "./locks.ts";

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

type Fields = Record<string, unknown>;

/** By method and path. Each takes the query, or the JSON body, and gives the answer. */
export function createRoutes(dir: string): Map<string, (fields: Fields) => unknown> {
  const ledger = new Ledger(join(dir, "ledger.jsonl"));
  const locks = new Locks();
  const lockOf = (fields: Fields) => [text(fields, "name"), text(fields, "holder"), number(fields, "ttlMs")] as const;

  async function post(fields: Fields) {
    return (await ledger.post(postingOf(fields), number(fields, "delayMs"))) ?? refuse(409, "It was cancelled");
  }

  async function putFile(fields: Fields) {
    const name = text(fields, "name");
    if (!/^\w[\w.-]{0,199}$/.test(name)) refuse(400, "name must be a plain file name");
    await mkdir(join(dir, "files"), { recursive: true });
    await writeFile(join(dir, "files", name), text(fields, "content"));
    return { name };
  }

  return new Map<string, (fields: Fields) => unknown>(
    Object.entries({
      "GET /ledger": ({ account, runId }: Fields) => ({
        entries: ledger.entries.filter(
          (entry) => entry.account === (account ?? entry.account) && entry.runId === (runId ?? entry.runId),
        ),
      }),
      "POST /ledger": post,
      "POST /ledger/find-or-cancel": (fields: Fields) => ({ entry: ledger.findOrCancel(text(fields, "requestId")) }),
      "POST /files": putFile,
      "GET /locks": (fields: Fields) => ({ lock: locks.current(text(fields, "name")) }),
      "POST /locks/acquire": (fields: Fields) => locks.acquire(...lockOf(fields)) ?? refuse(409, "The lock is taken"),
      "POST /locks/renew": (fields: Fields) => ({ held: locks.renew(...lockOf(fields)) !== undefined }),
      "POST /locks/release": (fields: Fields) => locks.release(text(fields, "name"), text(fields, "holder")),
    }),
  );
}

function postingOf(fields: Fields): Posting {
  const optional = (name: string) => (fields[name] === undefined ? undefined : text(fields, name));
  return {
    account: text(fields, "account"),
    ref: text(fields, "ref"),
    runId: text(fields, "runId"),
    body: fields.body,
    idempotencyKey: optional("idempotencyKey"),
    requestId: optional("requestId"),
  };
}

function text(fields: Fields, name: string): string {
  const value = fields[name];
  return typeof value === "string" ? value : refuse(400, `${name} must be a string`);
}

function number(fields: Fields, name: string): number {
  const value = fields[name] ?? 0;
  return typeof value === "number" && value >= 0 && value < 2 ** 31 ? value : refuse(400, `${name} is out of range`);
}

function refuse(status: number, message: string): never {
  throw new Refusal(status, message);
}
