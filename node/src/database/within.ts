// Joins a PostgreSQL transaction that the application has opened, and will end, by itself.

import { WebhookConfigError } from "../errors.js";
import { type CustomDatabase, query } from "./custom.js";
import type { Line } from "./driver.js";
import { run } from "./pg.js";

export function runnerWithin(db: unknown, database: CustomDatabase | undefined): Line["run"] {
  if (database !== undefined) {
    if (database?.dialect !== "postgresql") {
      throw new WebhookConfigError('the outbox needs a database whose dialect is "postgresql"');
    }
    return (statement) => query(database, db, statement.text(), statement.values());
  }
  const client = Object(db);
  if (typeof client.query === "function" && typeof client.escapeLiteral === "function") {
    return (statement) => run(client, statement);
  }
  throw new WebhookConfigError(
    "db must be what your PostgreSQL transaction runs on: a pg client or delivery.db, or an " +
      "ORM's transaction with the option database. A pool would write outside it",
  );
}
