// Inboxes in each kind of store, and events to put in them.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { Inbox, Webhook } from "hookstamp";
import { webhook } from "hookstamp/fetch";
import { openPool, postgresPlace } from "../database/clients.mjs";
import { recordingLogger, storePath, until } from "../servers.mjs";

export const STRIPE = new Webhook("whsec_only_for_tests", { scheme: "stripe" });

/** A Stripe request's body and headers. */
export function event(id = randomUUID(), topic = "invoice.paid") {
  const body = JSON.stringify({ id, type: topic });
  return { body, headers: STRIPE.signHeaders(body) };
}

/** Saves an event for each id, or that many new ones. */
export async function send(inbox, ids = 1, { topic, source = "stripe", status = 200 } = {}) {
  const receive = webhook(STRIPE, inbox, { source, logger: recordingLogger() });
  for (const id of typeof ids === "number" ? Array(ids) : ids) {
    const request = new Request("http://inside/", { method: "POST", ...event(id, topic) });
    assert.equal(Math.floor((await receive(request)).status / 100), Math.floor(status / 100));
  }
}

export async function counts(inbox) {
  return Object.fromEntries(Object.entries(await inbox.counts()).filter(([, count]) => count > 0));
}

export const untilCounts = (inbox, expected) =>
  until(async () => isDeepStrictEqual(await counts(inbox), expected));

/** Every inbox that the result makes has the same entries, as if each had a process of its own. */
function maker(context, findPlace) {
  const made = [];
  // First, so that the workers stop before their store goes.
  context.after(() => Promise.all(made.map((inbox) => inbox.stop({ timeout: 60 }))));
  return Promise.try(findPlace).then(({ where, place }) => {
    const logger = recordingLogger();
    function make(options) {
      made.push(new Inbox(where, { name: "billing", logger, ...options }));
      return made.at(-1);
    }
    return Object.assign(make, { where, place, logger });
  });
}

const inPostgres = (server) => (context, poolOptions) =>
  maker(context, async () => {
    const place = await postgresPlace(server);
    return { where: openPool(context, place.address, poolOptions), place };
  });

export const stores = {
  SQLite: (context) => maker(context, () => ({ where: storePath(context) })),
  PostgreSQL: inPostgres("postgres"),
  PgBouncer: inPostgres("pgbouncer"),
};
