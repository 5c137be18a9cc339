// A store's record follows the status that is really sent, whenever and wherever that is chosen.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import express5 from "express";
import express4 from "express4";
import createFastify from "fastify";
import { Webhook } from "hookstamp";
import { webhook } from "hookstamp/express";
import { webhook as fastifyWebhook } from "hookstamp/fastify";
import {
  frameworks,
  listen,
  listenFastify,
  post,
  recordingLogger,
  signal,
  slowStore,
  statusOf,
  until,
} from "./servers.mjs";
import { SECRET } from "./support.mjs";

const wh = new Webhook(SECRET);
const recorded = () => ({ store: slowStore(), scope: "test", logger: recordingLogger() });
const isDone = ({ store }) => [...store.records.values()].includes("done");

// Side by side, since some of these wait for seconds.
describe("callbacks and middleware", { concurrency: true }, () => {
  for (const name of ["Express 4", "Express 5", "Fastify"]) {
    const framework = frameworks[name];
    const route = async (context, ...rest) =>
      `${await framework.serve(context, wh, ...rest)}/hooks/a`;

    describe(name, { concurrency: true }, () => {
      test("an answer from a callback is the one that is sent and recorded", async (context) => {
        const [options, statuses] = [recorded(), [500, 202]];
        function handler(_delivery, request, response) {
          setTimeout(() => framework.answer(statuses.shift(), "later", request, response), 20);
        }
        const url = await route(context, handler, options);
        assert.deepEqual([await statusOf(url), options.store.records.size], [500, 0]);
        const { status, text } = await post(url);
        assert.deepEqual([status, text, isDone(options)], [202, "later", true]);
        assert.deepEqual([await statusOf(url), statuses], [204, []]);
      });

      test("with no store too", async (context) => {
        function handler(_delivery, request, response) {
          setImmediate(() => framework.answer(503, "later", request, response));
        }
        assert.equal(
          await statusOf(await route(context, handler, { logger: recordingLogger() })),
          503,
        );
      });

      test("a plain handler that takes the response and never answers succeeds", async (context) => {
        const options = recorded();
        const url = await route(context, (_delivery, _request, _response) => {}, options);
        assert.deepEqual([await statusOf(url), isDone(options)], [204, true]);
        assert.equal(await statusOf(url, { id: "msg_2" }), 204);
        assert.match(options.logger.text(), /^warn: .*make the handler async.*$/);
      });

      test("once a handler has answered from a callback, its silence is a failure", async (context) => {
        const [options, late] = [recorded(), signal()];
        const callbacks = [late.fired];
        function handler(_delivery, request, response) {
          callbacks.pop()?.then(() => framework.answer(500, "too late", request, response));
        }
        const url = await route(context, handler, options);
        assert.equal(await statusOf(url), 204);
        late.fire();
        await until(() => options.store.records.size === 0);
        assert.deepEqual([await statusOf(url), options.store.records.size], [500, 0]);
      });

      test("a failure that comes after the 2xx has left drops the record", async (context) => {
        const [options, late] = [recorded(), signal()];
        async function handler(_delivery, request, response) {
          late.fired.then(() => framework.answer(500, "too late", request, response));
        }
        assert.equal(await statusOf(await route(context, handler, options)), 204);
        assert.ok(isDone(options));
        late.fire();
        await until(() => options.store.records.size === 0);
        assert.match(options.logger.text(), /^error: .*after its 2xx was sent/);
      });

      test("a provider that gives up at 500 gets 503 from middleware too", async (context) => {
        const source = new Webhook(SECRET, { scheme: "supabase" });
        const origin = await framework.serveBehind(
          context,
          () => 500,
          source,
          () => {},
          recorded(),
        );
        const { status, headers } = await post(`${origin}/hooks/a`);
        assert.deepEqual([status, headers.get("retry-after")], [503, "1"]);
      });
    });
  }
});

for (const [name, express] of Object.entries({ "Express 4": express4, "Express 5": express5 })) {
  describe(name, () => {
    test("nothing is recorded while middleware is still committing", async (context) => {
      const [options, committing, outcome] = [recorded(), signal(), signal()];
      const app = express().use((_request, response, next) => {
        const { end } = response;
        response.end = async (...args) => {
          committing.fire();
          response.statusCode = await outcome.fired;
          end.apply(response, args);
        };
        next();
      });
      const status = statusOf(
        await listen(
          context,
          app.post(
            "/",
            webhook(wh, () => {}, options),
          ),
        ),
      );
      await committing.fired;
      assert.ok(!isDone(options));
      outcome.fire(500);
      assert.equal(await status, 500);
      await until(() => options.store.records.size === 0);
    });

    test("error middleware that answers 2xx does not record a failed event", async (context) => {
      const options = recorded();
      const app = express().post(
        "/",
        webhook(wh, () => Promise.reject(new Error("down")), options),
      );
      app.use((_error, _request, response, _next) => response.sendStatus(200));
      assert.deepEqual([await statusOf(await listen(context, app)), isDone(options)], [200, false]);
    });

    test("with no next, a failure gets 500 and is logged", async (context) => {
      const fail = () => Promise.reject(new Error("the ledger is down"));
      for (const [source, handler] of [
        [wh, fail],
        [fail, () => {}],
      ]) {
        const options = recorded();
        const receive = webhook(source, handler, options);
        const app = express().post("/", (request, response) => void receive(request, response));
        assert.equal(await statusOf(await listen(context, app)), 500);
        assert.equal(options.store.records.size, 0);
        assert.match(options.logger.text(), /^error: .*the ledger is down/m);
      }
    });
  });
}

test("Node's own server can call the Express adapter", async (context) => {
  const options = recorded();
  assert.equal(
    await statusOf(
      await listen(
        context,
        webhook(wh, () => {}, options),
      ),
    ),
    204,
  );
  assert.ok(isDone(options));
});

test("Fastify: a hook that fails after the handler's own answer lets the retry run", async (context) => {
  for (const hook of ["preSerialization", "onSend"]) {
    const [options, failures] = [recorded(), [new Error("the commit failed")]];
    const handler = async (_delivery, _request, reply) => reply.send({ ok: true });
    const app = createFastify().addHook(hook, async () => {
      if (failures.length > 0) throw failures.pop();
    });
    const url = await listenFastify(context, app.register(fastifyWebhook(wh, handler, options)));
    assert.deepEqual([await statusOf(url), options.store.records.size], [500, 0]);
    assert.deepEqual([await statusOf(url), isDone(options)], [200, true]);
  }
});
