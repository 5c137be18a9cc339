// What every adapter promises, on each real framework.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { describe, test } from "node:test";
import { Webhook } from "hookstamp";
import twilio from "twilio";
import {
  EVENT,
  frameworks,
  post,
  recordingLogger,
  signal,
  slowStore,
  startPost,
  statusOf,
  storePath,
  until,
} from "./servers.mjs";
import { SECRET, signed, unixNow } from "./support.mjs";

const bonaFide = new Webhook(SECRET, { scheme: "bona-fide" });
const OTHER_KEY = Buffer.alloc(32, 7);
const FORM = "application/x-www-form-urlencoded";
const hexMac = (text) => createHmac("sha256", SECRET).update(text).digest("hex");

for (const [name, framework] of Object.entries(frameworks)) {
  /** Starts a route. Unless given a handler, it keeps its deliveries in `seen`. */
  async function route(context, { source = bonaFide, handler, ...options } = {}) {
    const [seen, logger] = [[], recordingLogger()];
    const handling = handler ?? ((delivery) => seen.push(delivery));
    const origin = await framework.serve(context, source, handling, { logger, ...options });
    return { origin, url: `${origin}/hooks/a`, seen, log: logger.text };
  }

  describe(`${name}: verifying`, () => {
    test("the handler gets the exact bytes, whatever their type or size", async (context) => {
      const { url, seen } = await route(context);
      const bodies = [
        [EVENT, "application/json"],
        ["{oops", "application/json"],
        ["", "application/json"],
        ["text=a+b%21", FORM],
        [Buffer.from([0x93, 0xfa, 0]), "text/plain; charset=shift_jis"],
        [JSON.stringify("契約".repeat(400_000)), "application/octet-stream"],
      ];
      for (const [body, type] of bodies) {
        assert.equal(await statusOf(url, { body, type }), 204);
        assert.ok(Buffer.from(body).equals(seen.pop().body), type);
      }
    });

    test("an id outside ASCII is verified as it was on the wire", async (context) => {
      const { url, seen } = await route(context);
      const headers = { ...signed("", { id: "契約" }), "content-length": 0 };
      assert.equal(await startPost(context, url, headers).status, 204);
      assert.equal(seen[0].id, "契約");
    });

    test("a refusal holds only the code, and the cause is logged", async (context) => {
      const { url, seen, log } = await route(context);
      for (const [code, headers] of Object.entries({
        signature_mismatch: signed(EVENT, { key: OTHER_KEY }),
        timestamp_too_old: signed(EVENT, { timestamp: unixNow() - 3600 }),
        missing_header: { "stripe-signature": "t=1,v1=00" },
      })) {
        const { status, text } = await post(url, { headers });
        assert.deepEqual([status, text], [400, code]);
      }
      assert.match(log(), /^warn: .*missing_header.*stripe/m);
      assert.equal(seen.length, 0);
    });

    test("the statuses are the scheme's", async (context) => {
      const { url } = await route(context, {
        source: new Webhook(SECRET, { scheme: "endorsed-sign" }),
      });
      const now = unixNow();
      const headers = { "x-endorsed-signature": `t=${now},v1=${hexMac(`${now}.${EVENT}`)}` };
      assert.equal(await statusOf(url, { headers }), 200);
      assert.equal(await statusOf(url, { headers, body: "{}" }), 401);
    });

    test("each tenant has its own secret and records", async (context) => {
      const tenants = { a: bonaFide, b: new Webhook(OTHER_KEY) };
      const { origin, seen } = await route(context, {
        source: async (...request) => tenants[framework.nameIn(...request)],
        scope: framework.nameIn,
        store: storePath(context),
      });
      for (const tenant of ["b", "c", "constructor"]) {
        assert.equal(await statusOf(`${origin}/hooks/${tenant}`), 400);
      }
      assert.equal(await statusOf(`${origin}/hooks/a`), 204);
      assert.equal(await statusOf(`${origin}/hooks/b`, { key: OTHER_KEY }), 204);
      assert.equal(seen.length, 2);
    });

    test("a signed URL is the public one, and forwarded headers are not trusted", async (context) => {
      const source = new Webhook(SECRET, { scheme: "twilio" });
      const signedFor = (url) => ({
        body: "Body=hi",
        type: FORM,
        headers: {
          "x-twilio-signature": twilio.getExpectedTwilioSignature(SECRET, url, { Body: "hi" }),
          "x-forwarded-host": "hooks.example",
          "x-forwarded-proto": "https",
        },
      });
      const publicUrl = "https://hooks.example/hooks/a";
      const direct = await route(context, { source });
      assert.equal(await statusOf(`${direct.url}?n=1`, signedFor(`${direct.url}?n=1`)), 204);
      assert.equal(await statusOf(direct.url, signedFor(publicUrl)), 400);
      const proxied = await route(context, { source, publicUrl });
      assert.equal(await statusOf(`${proxied.url}?n=1`, signedFor(`${publicUrl}?n=1`)), 204);
    });
  });

  describe(`${name}: bodies`, () => {
    const source = new Webhook(SECRET, { maxBodyBytes: 1024 });

    test("the limit is exact, and a sender far over it still reads its 413", async (context) => {
      const { url } = await route(context, { source });
      assert.equal(await statusOf(url, { body: "a".repeat(1024) }), 204);
      assert.equal(await statusOf(url, { body: "a".repeat(1025) }), 413);
      assert.equal(await statusOf(url, { body: "a".repeat(8_000_000) }), 413);
    });

    test("a body that is too large is refused before it ends", async (context) => {
      const { url } = await route(context, { source });
      assert.equal(await startPost(context, url, { "content-length": 1e9 }).status, 413);
      const { socket, status } = startPost(context, url, {
        ...signed(EVENT),
        "transfer-encoding": "chunked",
      });
      socket.write(`200\r\n${"a".repeat(512)}\r\n`.repeat(3));
      assert.equal(await status, 413);
    });

    test("a body may come a byte at a time", async (context) => {
      const { url, seen } = await route(context, { source });
      const headers = { ...signed(EVENT), "transfer-encoding": "chunked" };
      const { socket, status } = startPost(context, url, headers);
      for (const character of EVENT) socket.write(`1\r\n${character}\r\n`);
      socket.write("0\r\n\r\n");
      assert.equal(await status, 204);
      assert.equal(seen[0].eventType, "envelope.completed");
    });

    test("a stalled body gets 408", async (context) => {
      const { url } = await route(context, { bodyTimeout: 0.05 });
      const { socket, status } = startPost(context, url, {
        ...signed(EVENT),
        "content-length": 100,
      });
      socket.write("{");
      assert.equal(await status, 408);
    });

    test("a body that is cut short is not handled, though its start is signed", async (context) => {
      const arrived = signal();
      const { url, seen, log } = await route(context, { source: () => arrived.fire() ?? source });
      const { socket } = startPost(context, url, { ...signed("{}"), "content-length": 100 });
      socket.write("{}");
      await arrived.fired;
      socket.destroy();
      await until(() => /body_incomplete/.test(log()));
      assert.equal(seen.length, 0);
    });
  });

  describe(`${name}: duplicates`, () => {
    test("without a store, every request is handled", async (context) => {
      const { url, seen } = await route(context);
      assert.deepEqual([await statusOf(url), await statusOf(url), seen.length], [204, 204, 2]);
    });

    const throwing = (value) => () => {
      throw value;
    };
    const failures = {
      throws: [500, throwing(new Error("down"))],
      rejects: [500, () => Promise.reject(new Error("down"))],
      "answers 503": [503, (...request) => framework.answer(503, "later", ...request)],
      "answers a redirect": [304, (...request) => framework.answer(304, undefined, ...request)],
      "returns a failed Response": [502, () => new Response(null, { status: 502 })],
    };
    for (const [how, [status, fail]] of Object.entries(failures)) {
      test(`a handler that ${how} runs again, and then no more`, async (context) => {
        let runs = 0;
        const handler = (_delivery, ...request) => (++runs === 1 ? fail(...request) : undefined);
        const { url, log } = await route(context, { handler, store: slowStore(), scope: "test" });
        const statuses = [await statusOf(url), await statusOf(url), await statusOf(url)];
        assert.deepEqual([statuses, runs], [[status, 204, 204], 2]);
        assert.match(log(), /^warn: .*failed in its handler.*\ninfo: .*duplicate/);
      });
    }

    test("a handler's own 2xx is sent, once it is recorded", async (context) => {
      const store = slowStore();
      const handler = (_delivery, ...request) => framework.answer(202, "queued", ...request);
      const { url } = await route(context, { handler, store, scope: "test" });
      const { status, text } = await post(url);
      assert.deepEqual([status, text, [...store.records.values()]], [202, "queued", ["done"]]);
    });

    test("an event being handled gets 409, even after its sender hangs up", async (context) => {
      const [started, finish] = [signal(), signal()];
      let runs = 0;
      const handler = () => started.fire(runs++) ?? finish.fired;
      const { url } = await route(context, { handler, store: storePath(context) });
      const { socket } = startPost(context, url, {
        ...signed(EVENT),
        "content-length": EVENT.length,
      });
      socket.write(EVENT);
      await started.fired;
      socket.destroy();
      const { status, headers } = await post(url);
      assert.equal(status, 409);
      assert.ok(Number(headers.get("retry-after")) > 0);
      finish.fire();
      await until(async () => (await statusOf(url)) === 204);
      assert.equal(runs, 1);
    });

    test("the default scope is the path, however it is spelt", async (context) => {
      const { origin, seen } = await route(context, { store: storePath(context) });
      for (const name of ["a", "a?x=1", "%61", "b"]) {
        assert.equal(await statusOf(`${origin}/hooks/${name}`), 204);
      }
      assert.equal(seen.length, 2);
    });

    test("key says what a repeat is, and must give one", async (context) => {
      const key = (delivery) => delivery.json().order;
      const { url, seen } = await route(context, { store: storePath(context), key });
      for (const id of ["m1", "m2"])
        assert.equal(await statusOf(url, { id, body: '{"order":"o"}' }), 204);
      assert.equal(await statusOf(url, { body: "{}" }), 500);
      assert.equal(seen.length, 1);
    });

    test("a store that is down gives 503 before the handler, and 2xx after it", async (context) => {
      const down = throwing(new Error("no route"));
      for (const [broken, status, runs] of [
        [{ claim: down }, 503, 0],
        [{ claim: () => true }, 503, 0],
        [{ done: down }, 204, 1],
      ]) {
        const store = { ...slowStore(), ...broken };
        const { url, seen, log } = await route(context, { store, scope: "test" });
        assert.deepEqual([await statusOf(url), seen.length], [status, runs]);
        assert.match(log(), /^error: .*the store failed/);
      }
    });
  });

  describe(`${name}: routing`, () => {
    test("the most specific handler runs, and other types go unrecorded", async (context) => {
      const [ran, store] = [[], slowStore()];
      const handler = {
        "envelope.*": () => ran.push("any"),
        "envelope.sealed": () => ran.push("sealed"),
      };
      const { url, log } = await route(context, { handler, store, scope: "test" });
      for (const [index, type] of ["envelope.sealed", "envelope.voided", "toString"].entries()) {
        assert.equal(await statusOf(url, { id: `m${index}`, body: JSON.stringify({ type }) }), 204);
      }
      assert.deepEqual([ran, store.records.size], [["sealed", "any"], 2]);
      assert.match(log(), /^info: .*toString/);
    });

    test("events filters for a single handler", async (context) => {
      const { url, seen } = await route(context, { events: ["recipient.*"] });
      for (const body of [EVENT, '{"type":"recipient.signed"}']) await post(url, { body });
      assert.deepEqual(
        seen.map(({ eventType }) => eventType),
        ["recipient.signed"],
      );
    });
  });
}
