// What is particular to each framework.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import express5 from "express";
import express4 from "express4";
import createFastify from "fastify";
import { Webhook } from "hookstamp";
import { keepRawBody, webhook } from "hookstamp/express";
import { webhook as fastifyWebhook } from "hookstamp/fastify";
import { webhook as fetchWebhook } from "hookstamp/fetch";
import { eventTypes, signedEvent } from "hookstamp/testing";
import supertest from "supertest";
import twilio from "twilio";
import {
  EVENT,
  listen,
  listenFastify,
  post,
  recordingLogger,
  slowStore,
  statusOf,
  storePath,
  until,
} from "./servers.mjs";
import { codeOf, SECRET, signed } from "./support.mjs";

const wh = new Webhook(SECRET);
const ignore = () => {};

for (const [name, express] of Object.entries({ "Express 4": express4, "Express 5": express5 })) {
  async function route(context, { before = [], handler = ignore, ...options }) {
    const logger = recordingLogger();
    const app = express().set("env", "test");
    app.post("/", before, webhook(wh, handler, { logger, ...options }));
    app.use((_request, response) => response.send("fell through"));
    return { url: await listen(context, app), log: logger.text };
  }
  const recorded = () => ({ store: slowStore(), scope: "test" });

  describe(name, () => {
    const keepText = (request, _response, body) => Object.assign(request, { rawBody: `${body}` });
    const pause = (request, _response, next) => setTimeout(next, 20, void request.pause());
    for (const [parser, before] of Object.entries({
      keepRawBody: express.json({ verify: keepRawBody }),
      "a rawBody of text": express.json({ verify: keepText }),
      "express.raw": express.raw({ type: "*/*" }),
      "a parser for another type": express.urlencoded({ extended: false }),
      "a middleware that pauses the request": pause,
    })) {
      test(`verifies behind ${parser}`, async (context) => {
        const { url } = await route(context, { before });
        assert.equal(await statusOf(url), 204);
        assert.equal(await statusOf(url, { body: "{}", headers: signed(EVENT) }), 400);
      });
    }

    test("a parser that kept no bytes gives 500, and the log names the fix", async (context) => {
      for (const before of [express.json(), express.text({ type: "*/*" })]) {
        const { url, log } = await route(context, { before });
        const { status, text } = await post(url);
        assert.deepEqual([status, text], [500, "body_not_raw"]);
        assert.match(log(), /^error: .*keepRawBody/);
        assert.equal(await statusOf(url, { body: "" }), 204);
      }
    });

    test("a status that is set and not sent is the answer", async (context) => {
      const options = recorded();
      const handler = (_delivery, request) => void request.res.status(503);
      const { url } = await route(context, { handler, ...options });
      assert.deepEqual([await statusOf(url), options.store.records.size], [503, 0]);
    });

    test("a response that is held back counts as sent", async (context) => {
      function handler(_delivery, _request, response) {
        response.status(503).end();
        if (!response.headersSent) response.sendStatus(200);
      }
      assert.equal(await statusOf((await route(context, { handler, ...recorded() })).url), 503);
    });

    test("a handler that answers 2xx and then throws leaves no record", async (context) => {
      const options = recorded();
      async function handler(_delivery, _request, response) {
        await new Promise((resolve) => response.sendStatus(202).on("finish", resolve));
        assert.equal(options.store.records.size, 1);
        throw new Error("too late");
      }
      assert.equal(await statusOf((await route(context, { handler, ...options })).url), 202);
      await until(() => options.store.records.size === 0);
    });

    test("whatever is thrown is a failure", async (context) => {
      for (const thrown of [undefined, "route", 0]) {
        const { url } = await route(context, { handler: () => Promise.reject(thrown) });
        assert.equal(await statusOf(url), 500);
      }
    });

    test("routers at two paths keep separate records", async (context) => {
      let runs = 0;
      const router = express.Router().post(
        "/in",
        webhook(wh, () => runs++, { store: storePath(context) }),
      );
      const origin = await listen(context, express().use("/a", router).use("/b", router));
      for (const mount of ["a", "b"]) assert.equal(await statusOf(`${origin}/${mount}/in`), 204);
      assert.equal(runs, 2);
    });

    test("trust proxy lets forwarded headers name the signed URL", async (context) => {
      const app = express().set("trust proxy", "loopback");
      app.post("/sms", webhook(new Webhook(SECRET, { scheme: "twilio" }), ignore));
      const url = "https://hooks.example:4433/sms";
      const headers = {
        "x-twilio-signature": twilio.getExpectedTwilioSignature(SECRET, url, {}),
        "x-forwarded-host": "hooks.example:4433, inner",
        "x-forwarded-proto": "https",
      };
      assert.equal(await statusOf(`${await listen(context, app)}/sms`, { body: "", headers }), 204);
    });
  });
}

describe("Fastify", () => {
  test("the rest of the app keeps its parser, and its hooks run", async (context) => {
    const app = createFastify();
    app.addHook("preHandler", async (request) => void Object.assign(request, { tenant: wh }));
    app.addHook("onSend", (_request, _reply, payload, done) => setTimeout(done, 10, null, payload));
    app.register(
      fastifyWebhook(({ tenant }) => tenant, ignore),
      { prefix: "/hooks" },
    );
    app.post("/other", (request) => request.body.type);
    const origin = await listenFastify(context, app);
    assert.equal(await statusOf(`${origin}/hooks`), 204);
    assert.equal((await post(`${origin}/other`)).text, "envelope.completed");
  });

  test("a failure of any form releases the claim", async () => {
    for (const handler of [
      (_delivery, _request, reply) => reply.send(new Error("down")),
      (_delivery, _request, reply) => reply.code(500),
      async (_delivery, _request, reply) => await reply.code(500).send(),
      () => Promise.reject("down"),
    ]) {
      const options = { store: slowStore(), scope: "test", logger: recordingLogger() };
      const app = createFastify().register(fastifyWebhook(wh, handler, options));
      const { statusCode } = await app.inject({
        method: "POST",
        url: "/",
        body: EVENT,
        headers: signed(EVENT),
      });
      assert.deepEqual([statusCode, options.store.records.size], [500, 0]);
    }
  });
});

describe("Fetch", () => {
  const request = () =>
    new Request("https://app.example/hooks", {
      method: "POST",
      body: EVENT,
      headers: signed(EVENT),
    });

  test("a body that was read already gives 500", async () => {
    const used = request();
    await used.json();
    const response = await fetchWebhook(wh, ignore, { logger: recordingLogger() })(used);
    assert.deepEqual([response.status, await response.text()], [500, "body_not_raw"]);
  });

  test("an endless body is refused, whatever length it declares", async () => {
    const body = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(512)) });
    const headers = { ...signed(EVENT), "content-length": "10" };
    const source = new Webhook(SECRET, { maxBodyBytes: 1024 });
    const receive = fetchWebhook(source, ignore, { logger: recordingLogger() });
    const endless = new Request("https://app.example/", {
      method: "POST",
      headers,
      body,
      duplex: "half",
    });
    assert.equal((await receive(endless)).status, 413);
  });

  test("the handler's own error is passed on", async () => {
    const error = new Error("down");
    const receive = fetchWebhook(wh, () => Promise.reject(error), { logger: recordingLogger() });
    await assert.rejects(receive(request()), (thrown) => thrown === error);
  });
});

test("mistakes in the set-up fail at start-up", (context) => {
  const path = storePath(context);
  for (const args of [
    [SECRET, ignore],
    [wh],
    [wh, { store: path }],
    [wh, [ignore]],
    [wh, function* () {}],
    [wh, { "*": async function* () {} }],
    [wh, { "*": ignore }, { events: ["a"] }],
    [wh, ignore, { events: "envelope.*" }],
    [wh, ignore, { stor: path }],
    [wh, ignore, { store: "" }],
    [wh, ignore, { store: null, scope: "test" }],
    [wh, ignore, { store: `${path}/no/such/folder.db` }],
    [wh, ignore, { store: new Map(), scope: "test" }],
    [wh, ignore, { store: slowStore() }],
    [wh, ignore, { store: path, scope: "" }],
    [wh, ignore, { store: path, key: "id" }],
    [wh, ignore, { store: path, lease: 0 }],
    [wh, ignore, { bodyTimeout: "10" }],
    [wh, ignore, { logger: {} }],
    [wh, ignore, { publicUrl: "hooks.example" }],
    [() => wh, ignore, { store: path }],
    [new Webhook(SECRET, { scheme: "dropbox" }), ignore, { store: path }],
  ]) {
    assert.equal(
      codeOf(() => webhook(...args)),
      "invalid_argument",
    );
  }
});

test("every sample event passes through supertest to its handler", async (context) => {
  for (const scheme of ["bona-fide", "endorsed-sign"]) {
    const [source, seen] = [new Webhook(SECRET, { scheme }), []];
    const handler = (delivery) => seen.push([delivery.eventType, delivery.json().data.note]);
    const app = express5().post("/", webhook(source, handler, { store: storePath(context) }));
    const types = eventTypes(scheme);
    assert.ok(types.length > 10);
    for (const type of types) {
      const { headers, body } = signedEvent(source, type, { data: { note: "契約" } });
      assert.ok((await supertest(app).post("/").set(headers).send(body)).ok);
    }
    assert.deepEqual(
      seen,
      types.map((type) => [type, "契約"]),
    );
  }
  assert.equal(
    codeOf(() => signedEvent(new Webhook(SECRET, { scheme: "bona-fide" }), "envelope.complete")),
    "invalid_argument",
  );
});
