import type { Sql, TransactionSql } from "postgres";

/**
 * One connection's wait for an answer, either to a statement outside a transaction or to what a transaction sent last.
 */
export interface Wait {
  /** For how many of the watchdog's ticks it has gone unanswered. Each answer sets this back to 0. */
  ticks: number;
  /** How many answers it has had. */
  answers: number;
  /** The parameters of the statement that was sent last. The watchdog allows more time for large ones. */
  parameters: unknown[];
}

interface TransactionWait extends Wait {
  /** How many of the transaction's statements have been sent and not answered. */
  owed: number;
}

interface Transactions {
  beginning: Set<TransactionWait>;
  begun: Set<TransactionWait>;
}

/** The driver sets `active` on the statement that its connection is waiting for. Its types leave that field out. */
type Statement = Promise<unknown> & { active: boolean };
type Unsafe = (text: string, parameters?: unknown[], options?: object) => Statement;

/**
 * Tracks which of a pool's connections are waiting for an answer from PostgreSQL, for the watchdog. A query that is
 * still queueing for a free connection does not count, since it has sent nothing.
 */
export class Unanswered {
  /** Counts the answers on all the connections. */
  answers = 0;
  private readonly statements = new Map<Statement, Wait>();
  private readonly transactionsOf = new Map<Sql, Transactions>();

  constructor(private readonly onError: (error: unknown) => void) {}

  /** Wraps the client's `unsafe` and `begin`, which are the two methods that Drizzle sends everything through. */
  follow(client: Sql): void {
    const transactions: Transactions = { beginning: new Set(), begun: new Set() };
    this.transactionsOf.set(client, transactions);
    this.followStatements(client, (statement, parameters) => {
      this.statements.set(statement, { ticks: 0, answers: 0, parameters });
      return () => this.statements.delete(statement);
    });
    const begin = client.begin.bind(client);
    Object.assign(client, {
      begin: (work: (tx: TransactionSql) => unknown) => this.followTransaction(transactions, begin, work),
    });
  }

  list(): Wait[] {
    return [
      ...[...this.statements].flatMap(([statement, wait]) => (statement.active ? [wait] : [])),
      ...[...this.transactionsOf].flatMap(([client, { beginning, begun }]) => [
        // The driver does not say which of the transactions that are beginning have a connection yet. It hands
        // connections out in order, though, so the oldest are the ones whose BEGIN has been sent.
        ...[...beginning].slice(0, Math.max(0, client.stats.leased - begun.size)),
        ...[...begun].filter(({ owed }) => owed > 0),
      ]),
    ];
  }

  private followStatements(
    handle: Sql | TransactionSql,
    onSend: (statement: Statement, parameters: unknown[]) => () => void,
  ): void {
    const send = handle.unsafe as unknown as Unsafe;
    const unsafe: Unsafe = (text, parameters = [], options = {}) => {
      const statement = send(text, parameters, options);
      const onEnd = onSend(statement, parameters);
      statement.then(
        () => {
          this.answers++;
          onEnd();
        },
        (error) => {
          onEnd();
          this.onError(error);
        },
      );
      return statement;
    };
    Object.assign(handle, { unsafe });
  }

  private async followTransaction(
    { beginning, begun }: Transactions,
    begin: Sql["begin"],
    work: (tx: TransactionSql) => unknown,
  ): Promise<unknown> {
    const wait: TransactionWait = { ticks: 0, answers: 0, parameters: [], owed: 0 };
    const onAnswer = (): void => {
      wait.ticks = 0;
      wait.answers++;
    };
    beginning.add(wait);
    try {
      return await begin(async (tx) => {
        beginning.delete(wait);
        begun.add(wait);
        onAnswer();
        this.followStatements(tx, (_statement, parameters) => {
          wait.owed++;
          wait.parameters = parameters;
          return () => {
            wait.owed--;
            onAnswer();
          };
        });
        try {
          return await work(tx);
        } finally {
          // The driver sends COMMIT or ROLLBACK next.
          wait.owed++;
          wait.parameters = [];
        }
      });
    } catch (error) {
      this.onError(error);
      throw error;
    } finally {
      beginning.delete(wait);
      begun.delete(wait);
    }
  }
}
