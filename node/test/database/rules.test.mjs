// The rules of `database` that rest on an adapter, a server or one kind of driver.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { describe, test } from "node:test";
import { Worker } from "node:worker_threads";
import { sql } from "drizzle-orm";
import { drizzle as onSqlite } from "drizzle-orm/better-sqlite3";
import { drizzle as onPostgres } from "drizzle-orm/node-postgres";
import { Webhook } from "hookstamp";
import { webhook } from "hookstamp/fetch";
import pg from "pg";
import { frameworks, signal, until } from "../servers.mjs";
import { BODY, errorOf, SECRET, signed } from "../support.mjs";
import { clients, openPool, serve, write, writeOnce } from "./clients.mjs";

const wh = new Webhook(SECRET);
const request = () =>
  new Request("http://app/", { method: "POST", body: BODY, headers: signed(BODY) });

for (const framework of Object.keys(frameworks)) {
  for (const name of ["pg", "node:sqlite"]) {
    test(`${framework} and ${name}: no 2xx leaves before the commit`, async (context) => {
      const client = await clients[name](context);
      await client.place.sql(`CREATE TABLE parents (id integer PRIMARY KEY);
        CREATE TABLE orphans (parent integer REFERENCES parents DEFERRABLE INITIALLY DEFERRED)`);
      const app = await serve(context, client, { framework });
      const answersFirst = (status, ...statements) =>
        function* (_, answer) {
          const response = answer(status);
          yield* statements;
          return response;
        };
      const breaksCommit = answersFirst(200, write("lost"), "INSERT INTO orphans VALUES (1)");
      assert.equal(await app.deliver(breaksCommit), 500);
      assert.equal(await app.deliver(answersFirst(200, write("lost"), "not SQL")), 500);
      assert.equal(await app.deliver(answersFirst(422, write("lost"))), 422);
      const { status, text } = await app.send(answersFirst(202, write("kept")));
      assert.deepEqual([status, text, await app.steps()], [202, "mine", ["kept"]]);
      assert.deepEqual([await app.deliver(), await app.steps()], [204, ["kept"]]);
    });
  }
}

describe("PostgreSQL", () => {
  for (const firstStatus of [200, 500]) {
    test(`a repeat waits for a first try that ends in ${firstStatus}`, async (context) => {
      const client = await clients.pg(context);
      const [app, begun] = [await serve(context, client), signal()];
      const waiters = `SELECT 1 FROM pg_stat_activity
        WHERE wait_event_type = 'Lock' AND datname = current_database()`;
      const first = app.deliver(function* (_, answer) {
        yield write("first");
        begun.fire();
        yield until(async () => (await client.place.sql(waiters)).length > 0);
        answer(firstStatus);
      });
      await begun.fired;
      assert.deepEqual([await app.deliver(), await first], [204, firstStatus]);
      assert.deepEqual(await app.steps(), [firstStatus === 200 ? "first" : "a"]);
    });
  }

  test("a busy key, a full pool and a silent server each end the wait", async (context) => {
    const client = await clients.pg(context);
    const { address } = client.place;
    const relayUrl = new URL(address);
    let isSilent = false;
    const relay = createServer((socket) => {
      const server = connect(new URL(address).port, "127.0.0.1");
      server.on("error", () => {}).pipe(socket);
      socket.on("data", (data) => isSilent || server.write(data));
      socket.on("error", () => {}).on("close", () => server.destroy());
    }).listen(0, "127.0.0.1");
    context.after(() => relay.close());
    await once(relay, "listening");
    relayUrl.port = relay.address().port;

    const narrowPool = openPool(context, address, { max: 1 });
    const relayedPool = openPool(context, relayUrl.href, { idleTimeoutMillis: 0 });
    const wide = await serve(context, client);
    const narrow = await serve(context, client, { database: narrowPool });
    const relayed = await serve(context, client, { database: relayedPool });
    await relayed.deliver(writeOnce, "earlier");
    isSilent = true;
    let statuses;
    await narrow.deliver(function* () {
      statuses = yield Promise.all([wide, narrow, relayed].map((app) => app.deliver()));
      yield write("slow");
    });
    isSilent = false;
    assert.deepEqual(statuses, [409, 503, 503]);
    assert.deepEqual([await narrow.deliver(), await relayed.deliver()], [204, 204]);
    assert.deepEqual(await wide.steps(), ["slow"]);
  });

  test("a broken connection loses nothing, and ends no process", async (context) => {
    const client = await clients.pg(context);
    const app = await serve(context, client);
    const status = await app.deliver(function* () {
      yield write("lost");
      yield client.place.sql(`SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid()`);
    });
    assert.deepEqual([status, await app.deliver(), await app.steps()], [503, 204, ["a"]]);
  });

  test("a server that is down gives 503", async (context) => {
    const closed = createServer().listen(0, "127.0.0.1");
    await once(closed, "listening");
    const database = openPool(context, `postgres://app@127.0.0.1:${closed.address().port}/app`);
    closed.close();
    const app = await serve(context, { source: database });
    assert.equal(await app.deliver(), 503);
    assert.match(app.logger.text(), /ECONNREFUSED/);
  });

  test("a handler can neither give its connection back nor keep it", async (context) => {
    const client = await clients.pg(context);
    const app = await serve(context, client);
    let kept;
    const status = await app.deliver(function* ({ db }) {
      kept = db;
      db.release();
      yield write("a");
    });
    await assert.rejects(kept.query(write("late")), /after its handler had ended/);
    const error = await new Promise((resolve) => kept.query(write("late"), resolve));
    assert.match(error.message, /after its handler had ended/);
    assert.deepEqual([status, await app.steps()], [204, ["a"]]);
    assert.equal(client.source.idleCount, client.source.totalCount);
  });
});

for (const name of ["better-sqlite3", "node:sqlite"]) {
  describe(name, () => {
    test("a handler must be synchronous", async (context) => {
      const { source: database, place } = clients[name](context);
      for (const handling of [async () => {}, { a() {}, async b() {} }]) {
        assert.match(errorOf(() => webhook(wh, handling, { database })).message, /synchronous/);
      }
      const handler = ({ db }) => Promise.reject(db.exec(write("early")));
      await assert.rejects(webhook(wh, handler, { database })(request()), /synchronous/);
      assert.deepEqual(place.sql("SELECT * FROM work"), []);
    });

    test("waiting for another connection's lock leaves the event loop free", async (context) => {
      const client = clients[name](context);
      const { source, place } = client;
      await (await serve(context, client)).deliver(writeOnce, "earlier");
      source.exec("PRAGMA busy_timeout = 20000");
      place.sql("BEGIN IMMEDIATE");
      const key = () => {
        setTimeout(() => place.sql("COMMIT"));
        return "key";
      };
      const app = await serve(context, client, { key });
      assert.deepEqual([await app.deliver(), await app.steps()], [204, ["a"]]);
      assert.equal(Number(Object.values(source.prepare("PRAGMA busy_timeout").get())), 20000);
    });

    test("a transaction of the application's is waited for, and left alone", async (context) => {
      const client = clients[name](context);
      const { source: database } = client;
      database.exec(`BEGIN; ${write("theirs")}`);
      const key = () => {
        setTimeout(() => database.exec("COMMIT"));
        return "key";
      };
      const app = await serve(context, client, { key });
      assert.deepEqual([await app.deliver(), await app.steps()], [204, ["a", "theirs"]]);
    });
  });
}

test("Drizzle's own transaction nests, on better-sqlite3 and on a lent client", async (context) => {
  const [sqlite, postgres] = [clients["better-sqlite3"](context), await clients.pg(context)];
  const nested = [
    [sqlite, (db) => onSqlite(db).transaction((tx) => void tx.run(sql.raw(write("a"))))],
    [postgres, (db) => onPostgres(db).transaction((tx) => tx.execute(sql.raw(write("a"))))],
  ];
  for (const [client, work] of nested) {
    const app = await serve(context, client);
    const answering = (status) =>
      function* ({ db }, answer) {
        yield work(db);
        answer(status);
      };
    assert.deepEqual([await app.deliver(answering(500)), await app.steps()], [500, []]);
    assert.deepEqual([await app.deliver(answering(200)), await app.steps()], [200, ["a"]]);
  }
});

test("without WAL, a commit waits for a reader and restores the timeout", async (context) => {
  const client = clients["node:sqlite"](context);
  const app = await serve(context, client);
  await app.deliver(writeOnce, "earlier");
  // The reader lets go once a writer is waiting for it, which shuts out any new reader.
  const program = `
    const open = () => new (require("node:sqlite").DatabaseSync)(${JSON.stringify(client.place.address)});
    const [reader, probe] = [open(), open()];
    reader.exec("BEGIN; SELECT * FROM work");
    require("node:worker_threads").parentPort.postMessage("reading");
    try {
      for (;;) probe.exec("SELECT * FROM work");
    } catch {
      reader.close();
    }`;
  const worker = new Worker(program, { eval: true });
  context.after(() => worker.terminate());
  await once(worker, "message");
  assert.deepEqual([await app.deliver(), await app.steps()], [204, ["a"]]);
  assert.deepEqual(client.source.prepare("PRAGMA busy_timeout").get(), [0]);
});

describe("an object of the user's", () => {
  test("a transaction that is tried again is not taken for a success", async (context) => {
    const client = await clients.Drizzle(context);
    await (await serve(context, client)).deliver(writeOnce, "earlier");
    const { transaction } = client.source;
    const losesFirstTry = (work) =>
      transaction((tx) => work(tx).then(() => tx.rollback())).catch(() => transaction(work));
    const database = { ...client.source, transaction: losesFirstTry };
    const app = await serve(context, client, { database });
    assert.deepEqual([await app.deliver(), await app.steps()], [503, []]);
  });

  test("a mistake in it is named, and is never taken for a repeat", async (context) => {
    const { source } = clients["an object on SQLite"](context);
    const mistakes = [
      [{ query() {} }, /must give an array of rows/],
      [{ transaction() {} }, /must wait for its callback/],
    ];
    for (const [mistake, words] of mistakes) {
      const route = webhook(wh, assert.fail, { database: { ...source, ...mistake } });
      await assert.rejects(route(request()), words);
    }
    const app = await serve(context, { source: { ...source, query: () => [] } });
    assert.equal(await app.deliver(), 503);
  });
});

test("a mistake stops the route from starting", () => {
  const mistakes = [
    [{ database: new pg.Pool() }, /scope/],
    [{ database: new pg.Client(), scope: "a" }, /not a Client/],
    [{ database: "app.db" }, /must be a pg Pool/],
    [{ database: new pg.Pool(), store: "hooks.db" }, /takes the place of store/],
    [{ database: { dialect: "mysql", transaction() {}, query() {} } }, /dialect must be/],
  ];
  for (const [options, words] of mistakes) {
    assert.match(errorOf(() => webhook(wh, () => {}, options)).message, words);
  }
});
