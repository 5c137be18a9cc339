// An object of the user's around an ORM, whose transactions take a callback.

import type { Statement } from "../backend/full.js";
import { WebhookConfigError } from "../errors.js";
import { type Dialect, type Driver, type Line, type Link, type Rows, toRows } from "./driver.js";
import { NEEDS_PATH } from "./sqlite.js";

/** Your own way to a database. An error of PostgreSQL's, or its `cause`, must keep its `code`. */
// biome-ignore lint/suspicious/noExplicitAny: only the user knows their database's client.
export interface CustomDatabase<Db = any> {
  dialect: Dialect;
  /** Calls `work` once in a new transaction. Commits if it resolves, and rolls back if it rejects. */
  transaction(work: (db: Db) => Promise<unknown>): PromiseLike<unknown>;
  /** Runs one statement in the transaction, and gives its rows. Marks are `$1`, or `?` in SQLite. */
  query(
    db: Db,
    text: string,
    values: unknown[],
  ): PromiseLike<readonly object[]> | readonly object[];
}

export function customDriver(source: CustomDatabase): Driver {
  const { dialect } = source;
  const line: Line = {
    async run(statement) {
      const [text, values] = [statement.text(), statement.values()];
      let rows: Rows = [];
      await source.transaction(async (db) => {
        rows = await query(source, db, text, values);
      });
      return rows;
    },
    listen: async () => false,
    close: async () => {},
  };
  return {
    dialect,
    isBlocking: false,
    poolSize: undefined,
    connect: () => connect(source),
    async openLine() {
      if (dialect === "sqlite") throw new WebhookConfigError(NEEDS_PATH);
      return line;
    },
  };
}

export async function query(
  source: CustomDatabase,
  ...request: Parameters<CustomDatabase["query"]>
): Promise<Rows> {
  const rows = await source.query(...request);
  if (!Array.isArray(rows))
    throw new WebhookConfigError("database.query must give an array of rows");
  return toRows(rows);
}

async function connect(source: CustomDatabase): Promise<Link> {
  const [begun, work] = [Promise.withResolvers<{ db: unknown }>(), Promise.withResolvers<void>()];
  let [wasCalled, isWorking] = [false, true];

  async function transact(): Promise<void> {
    await source.transaction((db) => {
      // A second try would commit without the key or the handler's writes.
      if (wasCalled)
        return Promise.reject(new Error("the transaction failed, and was tried again"));
      wasCalled = true;
      begun.resolve({ db });
      return work.promise;
    });
    if (isWorking) throw new WebhookConfigError("database.transaction must wait for its callback");
  }

  const outcome = transact();
  outcome.catch(begun.reject);
  work.promise.catch(() => {});
  const { db } = await begun.promise;
  const run = (statement: Statement) => query(source, db, statement.text(), statement.values());
  const discard = () => work.reject(new Error("the event's transaction is rolled back"));
  return {
    begin: run,
    run,
    lend: () => db,
    takeBack() {},
    async commit(last) {
      if (last !== undefined) await run(last);
      isWorking = false;
      work.resolve();
      await outcome;
    },
    async rollback() {
      discard();
      await outcome.catch(() => {});
    },
    discard,
  };
}
