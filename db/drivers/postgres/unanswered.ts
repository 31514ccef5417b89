import type { Sql, TransactionSql } from "postgres";

/** One connection's wait for PostgreSQL: for a statement on its own, or for whatever a transaction sent last. */
export interface Wait {
  /** How many times the watchdog has found it unanswered. Each answer clears it. */
  ticks: number;
  /** How many answers it has had. */
  answers: number;
  /** Of the statement that was sent last. */
  parameters: unknown[];
}

interface TransactionWait extends Wait {
  owed: number;
}

/** The driver marks the statement that is first in line on its connection. Its types leave that out. */
type Statement = Promise<unknown> & { active: boolean };
type Unsafe = (text: string, parameters?: unknown[], options?: object) => Statement;

/** Knows which of a pool's connections are owed an answer. Work that only queues for a connection is not among them. */
export class Unanswered {
  /** Counts the answers on all the connections. */
  answers = 0;
  private readonly statements = new Map<Statement, Wait>();
  private readonly beginning = new Set<TransactionWait>();
  private readonly begun = new Set<TransactionWait>();

  /** From here on, whatever Drizzle sends through the client is followed. */
  constructor(
    private readonly client: Sql,
    private readonly onError: (error: unknown) => void,
  ) {
    this.followStatements(client, (statement, parameters) => {
      this.statements.set(statement, { ticks: 0, answers: 0, parameters });
      return () => this.statements.delete(statement);
    });
    const begin = client.begin.bind(client);
    Object.assign(client, { begin: (work: (tx: TransactionSql) => unknown) => this.followTransaction(begin, work) });
  }

  list(): Wait[] {
    // Connections are leased in order of asking, so the oldest are those whose BEGIN has been sent.
    const leasedToBeginning = Math.max(0, this.client.stats.leased - this.begun.size);
    return [
      ...[...this.statements].flatMap(([statement, wait]) => (statement.active ? [wait] : [])),
      ...[...this.beginning].slice(0, leasedToBeginning),
      ...[...this.begun].filter(({ owed }) => owed > 0),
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

  private async followTransaction(begin: Sql["begin"], work: (tx: TransactionSql) => unknown): Promise<unknown> {
    const wait: TransactionWait = { ticks: 0, answers: 0, parameters: [], owed: 0 };
    const onAnswer = (): void => {
      wait.ticks = 0;
      wait.answers++;
    };
    this.beginning.add(wait);
    try {
      return await begin(async (tx) => {
        this.beginning.delete(wait);
        this.begun.add(wait);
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
      this.beginning.delete(wait);
      this.begun.delete(wait);
    }
  }
}
