// What a route saves into an inbox, and what it answers.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { describe, test } from "node:test";
import { Inbox, Webhook } from "hookstamp";
import { webhook } from "hookstamp/fetch";
import pg from "pg";
import { frameworks, recordingLogger, statusOf, storePath, until } from "../servers.mjs";
import { errorOf, SECRET } from "../support.mjs";
import { counts, event, STRIPE, send, stores } from "./inboxes.mjs";

const express = frameworks["Express 5"];
const isSuccess = (status) => status >= 200 && status < 300;

/** Holds the store's lock until the function that it gives is called. */
async function lock({ where, place }) {
  if (place !== undefined) {
    const rival = await new pg.Client(place.address).connect();
    await rival.query("BEGIN; LOCK hookstamp_inbox");
    return () => rival.end();
  }
  const rival = new DatabaseSync(where, { timeout: 60_000 });
  rival.exec("BEGIN IMMEDIATE");
  return () => rival.close();
}

for (const [kind, open] of Object.entries(stores)) {
  describe(kind, () => {
    for (const [name, framework] of Object.entries(frameworks)) {
      test(`${name} saves an event once, and it is handled later`, async (context) => {
        const [make, seen, { body, headers }] = [await open(context), [], event("evt_1")];
        const inbox = make();
        const options = { scope: framework.nameIn, logger: make.logger };
        const origin = await framework.serve(context, STRIPE, inbox, options);
        const url = `${origin}/hooks/acme?region=eu&token=hidden`;
        Object.assign(headers, { "X-Trace": "t1", authorization: "hidden", cookie: "a=hidden" });
        assert(isSuccess(await statusOf(url, { body, headers })));
        assert(isSuccess(await statusOf(url, { body, headers })));
        assert.equal(await statusOf(url, { body: `${body} `, headers }), 400);
        assert.deepEqual(await counts(inbox), { waiting: 1 });

        inbox.on("stripe", "invoice.paid", (delivery) => seen.push(delivery));
        assert.deepEqual([await inbox.drain(), await counts(inbox)], [1, { done: 1 }]);
        const [it] = seen;
        assert.deepEqual(
          [it.id, it.topic, it.eventType, String(it.body), it.json(), it.attempt, it.scope],
          ["evt_1", "invoice.paid", "invoice.paid", body, JSON.parse(body), 1, "acme"],
        );
        assert.deepEqual([it.params, it.query], [{ name: "acme" }, "region=eu"]);
        assert.equal(it.headers.get("x-TRACE"), "t1");
        assert(Math.abs(Date.now() / 1000 - it.receivedAt) < 300);
        assert.doesNotMatch(JSON.stringify(it.headers), /hidden|signature/);
      });
    }

    test("requests that arrive together are each saved once", async (context) => {
      const inbox = (await open(context))();
      const url = `${await express.serve(context, STRIPE, inbox)}/hooks/a`;
      const requests = Array.from({ length: 40 }, () => event());
      await statusOf(url, requests[0]);
      const thrice = [...requests, ...requests, ...requests];
      assert((await Promise.all(thrice.map((it) => statusOf(url, it)))).every(isSuccess));
      assert.deepEqual(await counts(inbox), { waiting: 40 });
    });

    test("a batch becomes an entry for each item", async (context) => {
      const [inbox, line] = [(await open(context))(), new Webhook(SECRET, { scheme: "line" })];
      const url = `${await express.serve(context, line, inbox)}/hooks/a`;
      const items = [..."abc"].map((id) => ({ webhookEventId: id, type: `type_${id}` }));
      for (const events of [items.slice(0, 2), items.slice(1)]) {
        const body = JSON.stringify({ events });
        await statusOf(url, { body, headers: line.signHeaders(body) });
      }
      assert.deepEqual(
        (await inbox.list()).reverse().map((entry) => [entry.id, entry.topic, entry.json()]),
        items.map((item) => [item.webhookEventId, item.type, item]),
      );
    });

    if (kind === "PgBouncer") return;
    test("a locked store gives 503, and then recovers", async (context) => {
      const [make, request, logger] = [await open(context), event(), recordingLogger()];
      const inbox = make();
      const url = `${await express.serve(context, STRIPE, inbox, { logger })}/hooks/a`;
      await send(inbox);
      const unlock = await lock(make);
      const status = await statusOf(url, request).finally(unlock);
      assert.equal(status, 503);
      assert.match(logger.text(), /the inbox failed/);
      assert(isSuccess(await statusOf(url, request)));
      assert.deepEqual(await counts(inbox), { waiting: 2 });
    });
  });
}

test("each tenant's events are its own, and a form's payload is parsed", async (context) => {
  const [inbox, seen] = [(await stores.SQLite(context))(), []];
  const github = new Webhook(SECRET, { scheme: "github" });
  const options = { scope: express.nameIn, trustHeaders: true };
  const origin = await express.serve(context, () => github, inbox, options);
  const body = String(new URLSearchParams({ payload: '{"action": "opened"}' }));
  const event = { "x-github-event": "issues", "x-github-delivery": "1" };
  const headers = { ...github.signHeaders(body), ...event };
  for (const tenant of "abab") await statusOf(`${origin}/hooks/${tenant}`, { body, headers });
  inbox.on("github", "issues.opened", (it) => seen.push(`${it.scope} ${it.json().action}`));
  await inbox.drain();
  assert.deepEqual(seen.sort(), ["a opened", "b opened"]);
});

test("a save outlives the loss of its idle connection, and a newer format is refused", async (context) => {
  const make = await stores.PostgreSQL(context);
  const inbox = make();
  const disconnect = `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()`;
  await send(inbox);
  await make.place.sql(disconnect);
  await send(inbox);
  await make.place.sql(`UPDATE hookstamp_inbox_format SET version = 2; ${disconnect}`);
  await send(inbox, 1, { status: 503 });
  await assert.rejects(inbox.counts(), { code: "invalid_argument", message: /format 2/ });
});

test("a route that could lose events refuses to start", (context) => {
  const inbox = new Inbox(storePath(context));
  webhook(STRIPE, inbox);
  for (const [source, options, words] of [
    [STRIPE, {}, /another route already saves/],
    [new Webhook(SECRET, { scheme: "github" }), {}, /trustHeaders/],
    [() => STRIPE, {}, /needs a scope/],
    [STRIPE, { source: "b", store: "hooks.db" }, /takes no store/],
    [STRIPE, { source: "b", lease: 1 }, /pass lease to the Inbox/],
    [STRIPE, { source: 7 }, /source must be a string/],
  ]) {
    assert.match(errorOf(() => webhook(source, inbox, options)).message, words);
  }
  assert.match(errorOf(() => webhook(STRIPE, () => {}, { source: "a" })).message, /there is none/);
});

test("a bad setting is named, and makes no file", (context) => {
  const path = storePath(context);
  for (const [where, options, words] of [
    [new pg.Pool(), {}, /needs a name/],
    ["postgres://me:hidden@db/app", {}, /^[^@]*not a URL[^@]*$/],
    [":memory:", {}, /only a file/],
    [undefined, {}, /the path of a SQLite file/],
    [path, { retry: 3 }, /an array of the seconds/],
    [path, { retry: [-1] }, /0 or more/],
    [path, { concurrency: 1.5 }, /concurrency/],
    [path, { on_dead() {} }, /there is no option/],
  ]) {
    assert.match(errorOf(() => new Inbox(where, options)).message, words);
  }
  assert(!existsSync(path));
});

test("a save notifies, and a worker listens again after losing its connection", async (context) => {
  const make = await stores.PostgreSQL(context);
  const inbox = make();
  const listeners =
    "FROM pg_stat_activity WHERE datname = current_database() AND query ^@ 'LISTEN'";
  const isListening = async () => (await make.place.sql(`SELECT ${listeners}`)).length > 0;
  await inbox.start();
  await until(isListening);
  await make.place.sql(`SELECT pg_terminate_backend(pid, 60000) ${listeners}`);
  await until(isListening);

  const other = await new pg.Client(make.place.address).connect();
  context.after(() => other.end());
  await other.query("LISTEN hookstamp_inbox");
  await Promise.all([once(other, "notification"), send(inbox)]);
});
