// Calls one handler for one entry, and says how it ended.

import type { Ticket } from "../backend/full.js";
import type { Database } from "../database/index.js";
import type { Delivery } from "../delivery.js";
import { describeError, isThenable, kindOf } from "../values.js";

/** Throw it in an inbox's handler to make the entry dead at once, with no more attempts. */
export class GiveUp extends Error {
  override name = "GiveUp";
}

/** The entry is done once this returns, or its promise resolves. Throw to have it tried again. */
// biome-ignore lint/suspicious/noExplicitAny: only the user knows their database's client.
export type InboxHandler<Event = unknown, Db = any> = (delivery: Delivery<Event, Db>) => unknown;

/** @internal */
export type Outcome = [kind: "done" | "failed" | "gave_up" | "unstarted", error: string];

/** @internal */
export const DONE: Outcome = ["done", ""];

/** @internal Once `abandoned` resolves, the transaction is rolled back under the handler. */
export async function handleInTransaction(
  database: Database,
  ticket: Ticket,
  handle: (db: unknown) => unknown,
  abandoned: Promise<void>,
): Promise<Outcome> {
  let wasCalled = false;
  const { kind, detail } = await database.transact(ticket, (db) => {
    wasCalled = true;
    const result = handle(db);
    if (!isThenable(result)) return true;
    return Promise.race([abandoned.then(() => false), Promise.resolve(result).then(() => true)]);
  });
  if (kind === "committed" || kind === "done") return DONE;
  if (kind === "busy") return ["failed", "an earlier attempt still holds its transaction"];
  if (kind === "rolled_back") return ["failed", `it was rolled back: ${detail}`];
  return [wasCalled ? "failed" : "unstarted", `the database failed: ${detail}`];
}

/** @internal */
export function outcomeOfThrow(error: unknown): Outcome {
  const name = kindOf(error) === "Error" ? `${(error as Error).name}: ` : "";
  const kind = error instanceof GiveUp ? "gave_up" : "failed";
  try {
    return [kind, name + describeError(error)];
  } catch {
    // An object with no prototype cannot be made into text.
    return [kind, kindOf(error)];
  }
}
