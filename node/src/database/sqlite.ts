// A database from better-sqlite3 or `node:sqlite`.

import { full, type Statement } from "../backend/full.js";
import { WebhookConfigError } from "../errors.js";
import { describeError } from "../values.js";
import { type Driver, type Link, type Rows, toRows } from "./driver.js";
import { Nesting } from "./nesting.js";

/** A better-sqlite3 `Database`, or a `DatabaseSync` from `node:sqlite`. */
export interface SqliteDatabase {
  prepare(text: string): unknown;
  exec(text: string): unknown;
}

interface Connection extends SqliteDatabase {
  inTransaction?: boolean;
  isTransaction?: boolean;
  prepare(text: string): Prepared;
}

interface Prepared {
  /** better-sqlite3 refuses `all` where this is false. */
  reader?: boolean;
  all(...values: unknown[]): object[];
  run(...values: unknown[]): unknown;
}

export const NEEDS_PATH = "this takes a PostgreSQL client: for SQLite, pass a path";

export function sqliteDriver(source: SqliteDatabase): Driver {
  const link = new SqliteLink(source as Connection);
  return {
    dialect: "sqlite",
    isBlocking: true,
    poolSize: 1,
    connect: () => link,
    openLine: () => Promise.reject(new WebhookConfigError(NEEDS_PATH)),
  };
}

/** One serves every transaction, since none of them waits. */
class SqliteLink implements Link {
  readonly #db: Connection;
  readonly #prepared = new Map<string, Prepared>();
  #hasBegun = false;
  #ownExec: PropertyDescriptor | undefined;

  constructor(db: Connection) {
    this.#db = db;
  }

  begin(first: Statement): Rows {
    // The core waits for a lock, and knows one by SQLite's words.
    if (this.#inTransaction) throw new Error("database is locked by the application's transaction");
    // SQLite's own wait would stop the event loop.
    this.#waitingFor(0, () => {
      this.#query("BEGIN IMMEDIATE");
      this.#hasBegun = true;
    });
    return this.run(first);
  }

  run(statement: Statement): Rows {
    return this.#query(statement.text(), statement.values());
  }

  /** The handler may well use the application's own variable, so the database itself is changed. */
  lend(): Connection {
    const [db, nesting] = [this.#db, new Nesting("ROLLBACK; BEGIN")];
    const { exec } = db;
    this.#ownExec = Object.getOwnPropertyDescriptor(db, "exec");
    db.exec = (text) => exec.call(db, nesting.replace(text) ?? text);
    return db;
  }

  takeBack(): void {
    if (this.#ownExec === undefined) Reflect.deleteProperty(this.#db, "exec");
    else Object.defineProperty(this.#db, "exec", this.#ownExec);
  }

  commit(last: Statement | undefined): void {
    if (last !== undefined) this.run(last);
    const commit = () => this.#query("COMMIT");
    try {
      if (this.#inTransaction) commit();
    } catch (error) {
      if (!describeError(error).includes("is locked")) throw error;
      // Without WAL a commit waits for readers, and to give up now would waste the work.
      this.#waitingFor(
        Math.max(0, full.limits().storeTimeoutSeconds * 1000 - this.#usersMs),
        commit,
      );
    }
    this.#hasBegun = false;
  }

  rollback(): void {
    const isOurs = this.#hasBegun;
    this.#hasBegun = false;
    if (isOurs && this.#inTransaction) this.#query("ROLLBACK");
  }

  /** The connection is the application's, so it stays open. */
  discard(): void {}

  get #inTransaction(): boolean {
    return Boolean(this.#db.inTransaction ?? this.#db.isTransaction);
  }

  /** How long the application lets SQLite wait for a lock. */
  get #usersMs(): number {
    return Number(this.#query("PRAGMA busy_timeout")[0]?.[0]);
  }

  #waitingFor(milliseconds: number, act: () => void): void {
    const usersMs = this.#usersMs;
    const set = (wait: number) => this.#db.exec(`PRAGMA busy_timeout = ${wait}`);
    if (usersMs !== milliseconds) set(milliseconds);
    try {
      act();
    } finally {
      if (usersMs !== milliseconds) set(usersMs);
    }
  }

  #query(text: string, values: unknown[] = []): Rows {
    try {
      const prepared = this.#prepared.getOrInsertComputed(text, () => this.#db.prepare(text));
      if (prepared.reader !== false) return toRows(prepared.all(...values));
      prepared.run(...values);
      return [];
    } catch (error) {
      // The application may have reopened the database, which ends its statements.
      this.#prepared.clear();
      throw error;
    }
  }
}
