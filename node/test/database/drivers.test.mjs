// What holds for `database` with every driver, on SQLite, PostgreSQL and PgBouncer.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { databaseSchema } from "hookstamp";
import { clients, serve, write, writeOnce } from "./clients.mjs";

const crash = () => assert.fail("crashed");

/** Delivers one event with each handler in turn, and checks the statuses and what is kept. */
async function check(app, handlers, statuses, steps) {
  const answers = [];
  for (const handler of handlers) answers.push(await app.deliver(handler));
  assert.deepEqual([answers, await app.steps()], [statuses, steps], app.logger.text());
}

for (const [name, open] of Object.entries(clients)) {
  const rule = (title, body) =>
    test(title, async (context) => {
      const client = await open(context);
      await body(await serve(context, client), client, context);
    });

  describe(name, () => {
    rule("repeats at once make the table and one write", async (app) => {
      const ids = ["a", "b", "a", "b", "a", "b"];
      const statuses = await Promise.all(ids.map((id) => app.deliver(writeOnce, id)));
      assert.deepEqual(statuses, Array(6).fill(204), app.logger.text());
      assert.deepEqual([await app.steps("a"), await app.steps("b")], [["a"], ["a"]]);
    });

    rule("a failure keeps nothing, and the retry runs", (app) => {
      function* throws() {
        yield write("thrown");
        crash();
      }
      function* refuses(_, answer) {
        yield write("refused");
        answer(422);
      }
      return check(app, [throws, refuses, writeOnce, writeOnce], [500, 422, 204, 204], ["a"]);
    });

    rule("a commit that we cannot see leaves no key without its work", (app) => {
      function* crashes() {
        yield "/* unseen */ COMMIT";
        crash();
      }
      return check(app, [crashes, writeOnce], [500, 204], ["a"]);
    });

    rule("a swallowed error that undoes the work fails the event", (app, { place }) => {
      function* swallows() {
        yield write("undone");
        try {
          yield `INSERT ${place.isSqlite ? "OR ROLLBACK" : ""} INTO work VALUES (NULL, NULL)`;
        } catch {}
      }
      return check(app, [swallows, writeOnce], [500, 204], ["a"]);
    });

    rule("the table is made again if it is dropped", async (app, { place }) => {
      await app.deliver(writeOnce, "earlier");
      await place.sql("DROP TABLE hookstamp_handled");
      await check(app, [writeOnce, writeOnce], [204, 204], ["a"]);
    });

    rule("a newer format is refused", async (app, { place }) => {
      await place.sql(databaseSchema(place.isSqlite ? "sqlite" : "postgresql"));
      await place.sql("UPDATE hookstamp_handled_format SET version = 2");
      await check(app, [writeOnce], [503], []);
      assert.match(app.logger.text(), /is in format 2/);
    });

    rule("old keys are pruned, and live ones kept", async (app, client, context) => {
      await app.deliver();
      const row = client.place.isSqlite ? "randomblob(8), 0" : "int8send(n), 'epoch'";
      await client.place.sql(
        "WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 1500) " +
          `INSERT INTO hookstamp_handled (key, expires_at) SELECT ${row} FROM up`,
      );
      const restarted = await serve(context, client);
      for (const id of ["a", "b"]) await restarted.deliver(writeOnce, id);
      assert.equal(await app.keys(), 3);
      await check(app, [writeOnce], [204], ["a"]);
    });

    // With an object of the user's, the ORM has its own way to nest a transaction.
    if (/Drizzle|object/.test(name)) return;

    rule("a commit halfway doubles nothing", (app) => {
      const handler = (halfway) =>
        function* () {
          yield* ["BEGIN", write("a"), "commit;", write("b"), "COMMIT"];
          halfway();
          yield write("c");
        };
      const handlers = [crash, () => {}, () => {}].map(handler);
      return check(app, handlers, [500, 204, 204], ["a", "b", "c"]);
    });

    rule("a handler's own transaction can undo its part", (app) => {
      function* handler() {
        yield* [write("a"), "BEGIN", write("undone"), "ROLLBACK", write("b")];
      }
      return check(app, [handler], [204], ["a", "b"]);
    });

    rule("a rollback halfway fails the event", (app) => {
      function* handler() {
        yield* [write("before"), "ROLLBACK", write("after"), "COMMIT"];
      }
      return check(app, [handler, writeOnce], [500, 204], ["a"]);
    });
  });
}
