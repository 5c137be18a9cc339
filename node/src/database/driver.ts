// What each driver provides, and the helpers that they share.

import type { Cell, Statement } from "../backend/full.js";
import { type Awaitable, asBytes, describeError } from "../values.js";

export type Dialect = "postgresql" | "sqlite";
export type Rows = Cell[][];

/** Where connections come from. */
export interface Driver {
  dialect: Dialect;
  /** Whether the application shares the one connection, so that a transaction must never wait. */
  isBlocking: boolean;
  poolSize: number | undefined;
  connect(): Awaitable<Link>;
  openLine(): Promise<Line>;
}

/** A connection, for the length of one transaction. A blocking driver's makes no promises. */
export interface Link {
  begin(first: Statement): Awaitable<Rows>;
  run(statement: Statement): Awaitable<Rows>;
  /** Gives the handler's `delivery.db`, which is its own until `takeBack`. */
  lend(): unknown;
  takeBack(): void;
  /** Runs the statement, if any. Unless that fails, it commits and lets go. */
  commit(last: Statement | undefined): Awaitable<void>;
  /** Rolls back and lets go. */
  rollback(): Awaitable<void>;
  /** Lets go at once of a connection that has failed or is silent, and keeps nothing. */
  discard(): void;
}

/** A PostgreSQL connection on which each statement commits by itself. It keeps no process alive. */
export interface Line {
  run(statement: Pick<Statement, "text" | "values">): Promise<Rows>;
  /**
   * Calls `onNews` for each notification, and `onEnd` when the connection ends. Gives false where
   * notifications could not arrive, as behind PgBouncer.
   */
  listen(channel: string, onNews: () => void, onEnd: () => void): Promise<boolean>;
  close(): Promise<void>;
}

/** Takes rows as arrays or as objects, however the application has set its numbers to be parsed. */
export function toRows(rows: readonly object[]): Rows {
  return rows.map((row) => Object.values(row).map(toCell));
}

function toCell(value: unknown): Cell {
  if (value === null || typeof value === "number" || typeof value === "string") return value;
  if (typeof value === "boolean" || typeof value === "bigint") return Number(value);
  return asBytes(value) ?? String(value);
}

/** A driver's error in a few words, with its SQLSTATE if it has one. */
export function readFailure(error: unknown): { code: string | undefined; message: string } {
  // An ORM wraps the driver's error, and adds the values to it.
  const cause = Object(error).cause ?? error;
  const { code } = Object(cause);
  // Every SQLSTATE has a digit, unlike Node's own EPIPE.
  const isState = typeof code === "string" && /^(?=.*\d)[\dA-Z]{5}$/.test(code);
  return { code: isState ? code : undefined, message: describeError(cause) };
}
