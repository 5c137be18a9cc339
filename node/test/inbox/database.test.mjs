// An inbox's handlers with `database`: their writes happen exactly once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Inbox } from "hookstamp";
import { clients, write } from "../database/clients.mjs";
import { signal, until } from "../servers.mjs";
import { counts, send, stores, untilCounts } from "./inboxes.mjs";

const steps = async (place) => (await place.sql("SELECT step FROM work ORDER BY step")).flat();

for (const [name, open] of Object.entries(clients)) {
  test(`${name}: a failure keeps nothing, and only a deliberate retry writes again`, async (context) => {
    const make = await stores.SQLite(context);
    const { source, place, execute, isBlocking } = await open(context);
    const options = { name, database: source, retry: [0], logger: make.logger };
    const inbox = new Inbox(place.isSqlite ? make.where : source, options);
    const check = ({ attempt }) => assert(attempt > 1);
    inbox.on("stripe", "*", (delivery) => {
      const writing = execute(delivery.db, write(delivery.attempt));
      return isBlocking ? check(delivery) : Promise.resolve(writing).then(() => check(delivery));
    });
    await send(inbox);
    for (const expected of [["2"], ["2", "2"]]) {
      await inbox.start();
      await untilCounts(inbox, { done: 1 }).finally(() => inbox.stop());
      assert.deepEqual(await steps(place), expected);
      await inbox.retry({ status: "done" });
    }
    await inbox.stop();
  });
}

test("an entry whose worker died after the commit is not written again", async (context) => {
  const make = await stores.PostgreSQL(context);
  const inbox = make({ database: make.where }).on("stripe", "*", ({ db }) => db.query(write("a")));
  await send(inbox);
  await inbox.drain();
  await make.place.sql("UPDATE hookstamp_inbox SET status = 'running', lease_until = 0");
  await inbox.drain();
  assert.deepEqual([await counts(inbox), await steps(make.place)], [{ done: 1 }, ["a"]]);
});

test("a handler that times out loses its transaction, and its retry runs", async (context) => {
  const make = await stores.PostgreSQL(context, { max: 1 });
  const inbox = make({ database: make.where, timeout: 2, retry: [0, 0, 0] });
  inbox.on("stripe", "*", async ({ db, attempt }) => {
    await db.query(write(attempt === 1 ? "hung" : "retried"));
    if (attempt === 1) await new Promise(() => {});
  });
  await send(inbox);
  await inbox.start();
  await untilCounts(inbox, { done: 1 });
  assert.deepEqual(await steps(make.place), ["retried"]);
});

test("slow handlers leave saving its connection, and another source one of the pool's", async (context) => {
  const gate = signal();
  context.after(() => gate.fire());
  const make = await stores.PostgreSQL(context, { max: 3 });
  const inbox = make({ database: make.where })
    .on("slow", "*", () => gate.fired)
    .on("stripe", "*", () => {})
    .on("also slow", "*", () => gate.fired);
  await send(inbox, 5, { source: "slow" });
  await inbox.start();
  await send(inbox);
  await untilCounts(inbox, { done: 1, running: 1, waiting: 4 });
  await send(inbox, 1, { source: "also slow" });
  await until(() => make.where.totalCount - make.where.idleCount === 2);
  await send(inbox);
  assert.equal((await inbox.counts({ source: "stripe" })).done, 1);
});

test("a database that is down costs no attempt", async (context) => {
  const make = await stores.SQLite(context);
  const { source, place, execute } = await clients["an object on SQLite"](context);
  let isDown = true;
  const transaction = (work) =>
    isDown ? Promise.reject(new Error("it is down")) : source.transaction(work);
  const inbox = make({ database: { ...source, transaction }, retry: [] });
  await inbox.on("stripe", "*", ({ db, attempt }) => execute(db, write(attempt))).start();
  await send(inbox);
  await until(async () => /it is down/.test((await inbox.list())[0].error));
  isDown = false;
  await untilCounts(inbox, { done: 1 });
  assert.deepEqual(await steps(place), ["1"]);
});

test("handlers that also query the pool are left a connection", async (context) => {
  const make = await stores.PostgreSQL(context, { max: 10 });
  const inbox = make({ database: make.where, timeout: 30, retry: [] });
  inbox.on("stripe", "*", () => make.where.query("SELECT 1"));
  await send(inbox, 20);
  assert.deepEqual([await inbox.drain(), await counts(inbox)], [20, { done: 20 }]);
});

test("without a database, delivery.db names the option", async (context) => {
  const inbox = (await stores.SQLite(context))({ retry: [] });
  const looks = [];
  inbox.on("stripe", "*", (delivery) => {
    looks.push(inspect(delivery), JSON.stringify(delivery), { ...delivery });
    return delivery.db.query("SELECT 1");
  });
  await send(inbox);
  await inbox.drain();
  assert.match((await inbox.list())[0].error, /WebhookConfigError: .*needs the database option/);
  assert.equal(looks.length, 3);
});
