// `database`: the core's transaction, run through the application's own driver.

import { full } from "../backend/full.js";
import { call } from "../core.js";
import { WebhookConfigError } from "../errors.js";
import { needText } from "../values.js";
import { type CustomDatabase, customDriver } from "./custom.js";
import type { Dialect, Driver } from "./driver.js";
import { type PgPool, pgDriver } from "./pg.js";
import { type SqliteDatabase, sqliteDriver } from "./sqlite.js";
import { Database } from "./transaction.js";

export type { CustomDatabase, Database };

/** A `pg` pool, a better-sqlite3 or `node:sqlite` database, or an object of your own. */
export type DatabaseOption = PgPool | SqliteDatabase | CustomDatabase;

/** The SQL that makes the tables of `database`, for those who migrate by hand. */
export function databaseSchema(dialect: Dialect): string {
  return call(() => full.databaseSchema(needText("dialect", dialect)));
}

/** Makes no connection. */
export function openDatabase(source: DatabaseOption): Database {
  return new Database(driverFor(source));
}

function driverFor(source: DatabaseOption): Driver {
  const given = Object(source);
  const has = (...methods: string[]) => methods.every((name) => typeof given[name] === "function");
  if (has("connect") && "totalCount" in given) return pgDriver(given);
  if (has("prepare", "exec") && ("inTransaction" in given || "isTransaction" in given)) {
    return sqliteDriver(given);
  }
  if (has("transaction", "query") && typeof given.dialect === "string") return customDriver(given);
  throw new WebhookConfigError(
    "database must be a pg Pool (not a Client), a better-sqlite3 or node:sqlite database, " +
      "or an object with dialect, transaction and query",
  );
}
