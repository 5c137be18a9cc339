// How an inbox's entries are handled, retried, given up and looked at.

import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { GiveUp } from "hookstamp";
import pg from "pg";
import { signal, until } from "../servers.mjs";
import { errorOf } from "../support.mjs";
import { counts, send, stores, untilCounts } from "./inboxes.mjs";

function fail({ attempt }) {
  throw new TypeError(`attempt ${attempt}`);
}

/** Handlers wait on it. Make it first, so that it opens before the inboxes are stopped. */
function gateOf(context) {
  const gate = signal();
  context.after(() => gate.fire());
  return gate;
}

const summary = (entries) =>
  entries.map(({ status, attempts, error }) => [status, attempts, error]);

for (const [kind, open] of Object.entries(stores)) {
  describe(kind, () => {
    test("the finest pattern wins, and the rest is ignored or left", async (context) => {
      const [make, seen] = [await open(context), {}];
      const note = (name) => (delivery) => Object.assign(seen, { [delivery.id]: name });
      const inbox = make()
        .on("stripe", "invoice.*", note("any"))
        .on("stripe", "invoice.paid", "charge.failed", note("exact"));
      for (const topic of ["invoice.paid", "invoice.sent", "charge.failed", "payout.paid"]) {
        await send(inbox, [topic], { topic });
      }
      await send(inbox, 1, { source: "unheard" });
      assert.equal(await inbox.drain(), 3);
      assert.deepEqual(seen, {
        "invoice.paid": "exact",
        "invoice.sent": "any",
        "charge.failed": "exact",
      });
      assert.deepEqual(await counts(inbox), { done: 3, ignored: 1, waiting: 1 });
      assert.equal(await make().on("stripe", ["payout.paid"], note("newer")).drain(), 1);
    });

    test("a failure climbs the ladder, and is then dead", async (context) => {
      const [make, dead] = [await open(context), []];
      const inbox = make({ retry: [0, 0.01], onDead: (entry) => dead.push(entry) });
      await inbox.on("stripe", "*", fail).start();
      await send(make());
      await until(() => dead.length > 0);
      const expected = [["dead", 3, "TypeError: attempt 3"]];
      assert.deepEqual([summary(dead), summary(await inbox.list())], [expected, expected]);
      assert.match(make.logger.text(), /at fail/);
    });

    test("giving up is at once, and a deliberate retry starts afresh", async (context) => {
      const [dead, reasons] = [[], ["no such customer"]];
      const onDead = async (entry) => dead.push(entry) && fail({});
      const inbox = (await open(context))({ onDead }).on("stripe", "*", async () => {
        if (reasons.length > 0) throw new GiveUp(reasons.pop());
      });
      await send(inbox);
      await inbox.drain();
      assert.deepEqual(summary(dead), [["dead", 1, "GiveUp: no such customer"]]);
      assert.deepEqual([await inbox.retry(dead[0]), await inbox.drain()], [1, 1]);
      assert.deepEqual(summary(await inbox.list()), [["done", 1, null]]);
    });

    test("stop finishes what runs, and hands back the rest", async (context) => {
      const gate = gateOf(context);
      const inbox = (await open(context))({ concurrency: 2 }).on("stripe", "*", () => gate.fired);
      await send(inbox, 5);
      await inbox.start();
      await untilCounts(inbox, { running: 2, waiting: 3 });
      await inbox.stop({ timeout: 0.1 });
      gate.fire();
      await inbox.stop();
      assert.deepEqual(await counts(inbox), { done: 2, waiting: 3 });
      await inbox.start();
      await untilCounts(inbox, { done: 5 });
      assert((await inbox.list()).every((entry) => entry.attempts === 1));
    });

    test("looking", async (context) => {
      const inbox = (await open(context))();
      assert.deepEqual(await inbox.counts(), {
        waiting: 0,
        running: 0,
        done: 0,
        dead: 0,
        ignored: 0,
      });
      assert.equal(await inbox.lag(), 0);
      await send(inbox, [..."abc"]);
      await send(inbox, ["d"], { topic: "charge.failed", source: "connect" });
      await until(async () => (await inbox.lag()) > 0);
      const ids = async (filter) => (await inbox.list(filter)).map((entry) => entry.id).join("");
      const [, c] = await inbox.list({ limit: 2 });
      for (const [filter, expected] of [
        [undefined, "dcba"],
        [{ cursor: c.cursor }, "ba"],
        [{ source: "stripe" }, "cba"],
        [{ topic: "charge.failed" }, "d"],
        [{ id: "b" }, "b"],
        [{ status: "dead" }, ""],
        [{ scope: "'; --" }, ""],
      ]) {
        assert.equal(await ids(filter), expected);
      }
      assert.deepEqual([await inbox.delete(c), await inbox.delete({ source: "connect" })], [1, 1]);
      assert.equal(await ids(), "ba");
    });
  });
}

test("a claim is renewed, also where the driver reads bigints as numbers", async (context) => {
  const gate = gateOf(context);
  const types = { getTypeParser: (oid) => (oid === 20 ? Number : pg.types.getTypeParser(oid)) };
  const make = await stores.PostgreSQL(context, { types });
  const inbox = make({ lease: 2 }).on("stripe", "*", () => gate.fired);
  await send(inbox);
  await inbox.start();
  await untilCounts(inbox, { running: 1 });
  await sleep(2500);
  assert.equal(await make().on("stripe", "*", fail).drain(), 0);
  gate.fire();
  await untilCounts(inbox, { done: 1 });
  assert.equal(make.logger.text(), "");
});

test("a handler that hangs times out, and frees its slot", async (context) => {
  const inbox = (await stores.SQLite(context))({ timeout: 0.1, retry: [], concurrency: 1 });
  await send(inbox, 2);
  await inbox.on("stripe", "*", () => new Promise(() => {})).drain();
  const timedOut = ["dead", 1, "the handler timed out after 0.1 s"];
  assert.deepEqual(summary(await inbox.list()), [timedOut, timedOut]);
});

test("a flood of slow events leaves room for another source", async (context) => {
  const [gate, running] = [gateOf(context), []];
  const inbox = (await stores.SQLite(context))({ concurrency: 4 })
    .on("flood", "*", (delivery) => running.push(delivery) && gate.fired)
    .on("stripe", "*", () => {});
  await send(inbox, 20, { source: "flood" });
  await inbox.start();
  await until(() => running.length === 3);
  await send(inbox, 2);
  await until(async () => (await inbox.counts({ source: "stripe" })).done === 2);
  assert.equal(running.length, 3);
});

test("a handler can stop its own worker", async (context) => {
  const inbox = (await stores.SQLite(context))({ concurrency: 1 });
  await send(inbox, 2);
  await inbox.on("stripe", "*", () => inbox.stop()).run();
  assert.deepEqual(await counts(inbox), { done: 1, waiting: 1 });
});

test("whatever is thrown, and a logger that throws, fail only the attempt", async (context) => {
  const thrown = [undefined, Object.create(null), "text"];
  const logger = { info: fail, warn: fail, error: fail };
  const inbox = (await stores.SQLite(context))({ logger });
  await send(inbox, 3);
  assert.equal(await inbox.on("stripe", "*", () => Promise.reject(thrown.pop())).drain(), 3);
  assert((await inbox.list()).every((it) => it.status === "waiting" && it.dueAt > it.receivedAt));
});

test("a request's async context does not reach the handler", async (context) => {
  const [storage, seen] = [new AsyncLocalStorage(), []];
  const inbox = (await stores.PostgreSQL(context))();
  await inbox.on("stripe", "*", () => seen.push(storage.getStore())).start();
  await storage.run("request", () => send(inbox, 2));
  await untilCounts(inbox, { done: 2 });
  assert.deepEqual(seen, [undefined, undefined]);
});

test("a mistake is named", async (context) => {
  const inbox = (await stores.SQLite(context))();
  await assert.rejects(inbox.delete(), /would delete every entry/);
  await assert.rejects(inbox.retry({ id: undefined }), /would retry every entry/);
  await assert.rejects(inbox.delete({ sorce: "a" }), /there is no option "sorce"/);
  await assert.rejects(inbox.list({ status: "failed" }), /status must be/);
  assert.match(errorOf(() => inbox.on("invoice.paid", fail)).message, /one or more patterns/);
  assert.match(errorOf(() => inbox.on("stripe", "*", function* () {})).message, /generator/);
});

test("a broad retry leaves done entries alone", async (context) => {
  const inbox = (await stores.SQLite(context))({ retry: [] });
  inbox.on("stripe", "*", (it) => it.id === "good" || fail(it));
  await send(inbox, ["good", "bad"]);
  await inbox.drain();
  assert.equal(await inbox.retry({ source: "stripe" }), 1);
  assert.deepEqual(await counts(inbox), { done: 1, waiting: 1 });
  assert.equal(await inbox.retry({ id: "good" }), 1);
});

test("a worker warns if it has no handlers, or a source seems misspelt", async (context) => {
  const make = await stores.SQLite(context);
  const inbox = make();
  await send(inbox);
  await inbox.drain();
  await inbox.on("strpe", "*", fail).drain();
  await inbox.on("stripe", "*", () => {}).drain();
  const [none, misspelt, ...rest] = make.logger.text().split("\n");
  assert.match(none, /^warn: .*has no handlers/);
  assert.match(misspelt, /^warn: .*"stripe".*"strpe"/);
  assert.deepEqual(rest, []);
});
