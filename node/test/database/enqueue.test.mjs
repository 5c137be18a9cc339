// `enqueue` writes in the caller's transaction, with every PostgreSQL driver of `database`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { enqueue, outboxSchema } from "hookstamp/client";
import { clients, openPool, postgresPlace, serve } from "./clients.mjs";

const ACME = { tenant: "acme", mode: "live" };
const ROWS = "SELECT tenant, mode, type, data, id FROM hookstamp_outbox ORDER BY number";

const dataIn = async (place) => (await place.sql(ROWS)).map((row) => row[3]);

async function inTransaction(context, place, end, work) {
  const db = await openPool(context, place.address).connect();
  try {
    await db.query("BEGIN");
    await work(db);
    await db.query(end);
  } finally {
    db.release();
  }
}

for (const name of ["pg", "pg behind PgBouncer", "Drizzle", "Drizzle behind PgBouncer"]) {
  test(`${name}: it shares the fate of delivery.db`, async (context) => {
    const client = await clients[name](context);
    const app = await serve(context, client);
    const database = name.startsWith("Drizzle") ? client.source : undefined;
    function* succeeds({ db }) {
      yield enqueue(db, "a.b", { text: "100% $1 é" }, { ...ACME, id: "x-1", database });
    }
    function* fails(delivery) {
      yield* succeeds(delivery);
      throw new Error("the handler failed");
    }
    assert.equal(await app.deliver(fails), 500);
    assert.equal(await app.deliver(succeeds), 204);
    assert.equal(await app.deliver(fails, "msg_2"), 500);
    assert.deepEqual(await client.place.sql(ROWS), [
      ["acme", "live", "a.b", '{"text":"100% $1 é"}', "x-1"],
    ]);
  });
}

test("a client's row follows its transaction", async (context) => {
  const place = await postgresPlace();
  for (const end of ["ROLLBACK", "COMMIT", "ROLLBACK"]) {
    await inTransaction(context, place, end, (db) => enqueue(db, "a.b", end, ACME));
  }
  assert.deepEqual(await dataIn(place), ['"COMMIT"']);
});

test("a bad argument is named, and spoils no transaction", async (context) => {
  const place = await postgresPlace();
  await inTransaction(context, place, "COMMIT", async (db) => {
    for (const [message, ...rest] of [
      [/^tenant must be/, "a.b", 1, undefined],
      [/^tenant: /, "a.b", 1, { ...ACME, tenant: "" }],
      [/^mode must be/, "a.b", 1, { tenant: "acme" }],
      [/^mode: /, "a.b", 1, { ...ACME, mode: "production" }],
      [/^type: /, "a.*", 1, ACME],
      [/^id: /, "a.b", 1, { ...ACME, id: "a/b" }],
      [/no option "ID"/, "a.b", 1, { ...ACME, ID: "a" }],
      [/^data is not JSON/, "a.b", undefined, ACME],
      [/^data is not JSON/, "a.b", 1n, ACME],
      [/^data is not JSON/, "a.b", Buffer.from("1, 2"), ACME],
      [/"postgresql"/, "a.b", 1, { ...ACME, database: { dialect: "sqlite" } }],
    ]) {
      await assert.rejects(enqueue(db, ...rest), { name: "WebhookConfigError", message });
    }
    await enqueue(db, "a.b", Buffer.from('{"n": 1.0}'), ACME);
  });
  assert.deepEqual(await dataIn(place), ['{"n": 1.0}']);
});

test("a pool is refused, and a newer format is left alone", async (context) => {
  const place = await postgresPlace();
  await place.sql(outboxSchema());
  const pool = openPool(context, place.address);
  await assert.rejects(enqueue(pool, "a.b", 1, ACME), /A pool would write outside it/);
  await place.sql("COMMENT ON TABLE hookstamp_outbox IS 'Hookstamp outbox, format 2'");
  await inTransaction(context, place, "COMMIT", (db) =>
    assert.rejects(enqueue(db, "a.b", 1, ACME), { code: "invalid_argument", message: /format 2/ }),
  );
  assert.deepEqual(await dataIn(place), []);
});
