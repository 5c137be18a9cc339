// Someone with no secret can take only so much of a receiver's memory and log.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Webhook } from "hookstamp";
import { frameworks, post, recordingLogger, startPost, statusOf, until } from "./servers.mjs";
import { SECRET, signed, unixNow } from "./support.mjs";

const MIB = 1024 * 1024;
const [UPLOADS, DECLARED] = [128, 17 * MIB];
const HALF = Buffer.alloc(DECLARED / 2, "a");
/** How many such halves fit in the 128 MiB that unverified bodies share. */
const ROOM = 15;

for (const [name, framework] of Object.entries(frameworks)) {
  async function route(context) {
    const logger = recordingLogger();
    const options = { logger, bodyTimeout: 600 };
    const origin = await framework.serve(context, new Webhook(SECRET), () => {}, options);
    return { url: `${origin}/hooks/a`, log: logger.text };
  }

  describe(name, () => {
    test("an upload that its headers condemn is refused before any of it comes", async (context) => {
      const { url } = await route(context);
      const condemned = [
        {},
        { ...signed(""), "webhook-timestamp": "soon" },
        signed("", { timestamp: unixNow() - 3600 }),
      ];
      const statuses = Array.from({ length: UPLOADS }, (_, index) => {
        const headers = { ...condemned[index % condemned.length], "content-length": DECLARED };
        return startPost(context, url, headers).status;
      });
      assert.deepEqual(new Set(await Promise.all(statuses)), new Set([400]));
    });

    test("so is a small one", async (context) => {
      const { url } = await route(context);
      assert.equal(await startPost(context, url, { "content-length": 100 }).status, 400);
    });

    test("uploads that pause halfway share a bounded memory", async (context) => {
      const { url } = await route(context);
      const [refusals, sockets] = [[], []];
      for (let upload = 0; upload < UPLOADS; upload++) {
        const headers = { ...signed("something else"), "content-length": DECLARED };
        const { socket, status } = startPost(context, url, headers);
        sockets.push(socket);
        socket.write(HALF);
        status.then((refusal) => socket.destroy(void refusals.push(refusal)));
      }
      await until(() => refusals.length >= UPLOADS - ROOM);
      assert.deepEqual(new Set(refusals), new Set([503]));
      assert.equal(await statusOf(url), 204);

      for (const socket of sockets) socket.destroy();
      await until(async () => (await statusOf(url, { body: Buffer.alloc(DECLARED) })) === 204);
    });

    test("forgeries cannot fill the log", async (context) => {
      context.mock.timers.enable({ apis: ["Date"], now: Date.now() });
      const { url, log } = await route(context);
      const forge = () => post(url, { key: Buffer.alloc(32, 7) });
      for (let forgery = 0; forgery < 25; forgery++) await forge();
      assert.equal(log().split("\n").length, 10);
      context.mock.timers.tick(60_000);
      await forge();
      assert.match(log(), /15 like this were not logged\)$/);
    });
  });
}
