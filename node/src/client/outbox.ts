// Publishing from the application's own transaction.

import { full, type Statement } from "../backend/full.js";
import { call, free } from "../core.js";
import type { CustomDatabase } from "../database/custom.js";
import type { PgClient } from "../database/pg.js";
import { runnerWithin } from "../database/within.js";
import { checkOptions, needText, optional } from "../values.js";
import { encode } from "./json.js";

export interface EnqueueOptions {
  tenant: string;
  mode: "test" | "live";
  /** Your own id for the event. */
  id?: string | undefined;
}

/** The SQL that makes `hookstamp_outbox`, for those who migrate by hand. */
export function outboxSchema(): string {
  return full.outboxSchema();
}

/** Writes an event to the outbox. It is published if, and only if, `db`'s transaction commits. */
export function enqueue(
  db: PgClient,
  type: string,
  data: unknown,
  options: EnqueueOptions,
): Promise<void>;
/** The same for an ORM's transaction, with the `database` object that can query it. */
export function enqueue<Db>(
  db: Db,
  type: string,
  data: unknown,
  options: EnqueueOptions & { database: CustomDatabase<Db> },
): Promise<void>;
export async function enqueue(
  db: unknown,
  type: string,
  data: unknown,
  options: EnqueueOptions & { database?: CustomDatabase },
): Promise<void> {
  checkOptions(options, ["tenant", "mode", "id", "database"]);
  const { tenant, mode, id, database } = options ?? {};
  const run = runnerWithin(db, database);
  const insert = plain(
    call(() =>
      full.outboxInsert(
        needText("tenant", tenant),
        needText("mode", mode),
        needText("type", type),
        encode("data", data),
        optional(needText, "id", id),
      ),
    ),
  );
  const probed = await run(plain(full.outboxProbe()));
  const preparation = call(() => full.outboxPreparation(probed));
  if (preparation) await run(plain(preparation));
  await run(insert);
}

/** A copy that needs no freeing. */
function plain(statement: Statement): Pick<Statement, "text" | "values"> {
  const [text, values] = [statement.text(), statement.values()];
  free(statement);
  return { text: () => text, values: () => values };
}
