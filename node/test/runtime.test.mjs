import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { test } from "node:test";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";
import byDefault, * as imported from "hookstamp";
import { BODY, errorOf, KEY, OTHER_SECRET, SECRET, signed } from "./support.mjs";

const { generateKeyPair, Webhook, WebhookAsymmetricSigner } = imported;
const require = createRequire(import.meta.url);

const inWorker = (code, workerData) =>
  new Worker(
    `const { parentPort, workerData } = require("node:worker_threads");
     const { Webhook } = require(${JSON.stringify(require.resolve("hookstamp"))});
     ${code}`,
    { eval: true, workerData },
  );

test("import, require and the default export share one copy of everything", () => {
  const required = require("hookstamp");
  assert.ok(Object.keys(required.default).includes("WebhookVerificationError"));
  for (const [name, value] of Object.entries(required.default)) {
    assert.equal(required[name], value, name);
    assert.equal(imported[name], value, name);
    assert.equal(byDefault[name], value, name);
  }
});

test("importing loads no other package", () => {
  const script = 'require("hookstamp"); console.log(Object.keys(require.cache).join("\\n"))';
  const loaded = execFileSync(process.execPath, ["-e", script], { encoding: "utf8" });
  assert.match(loaded, /hookstamp\.js/);
  assert.doesNotMatch(loaded, /node_modules/);
});

test("values from another realm are taken as they are", () => {
  const foreign = runInNewContext(
    `({ key: Uint8Array.from(key), body: Uint8Array.from(body), now: new Date(1_010_000),
        containers: [{ ...headers }, Object.entries(headers), new Map(Object.entries(headers))] })`,
    { key: KEY, body: Buffer.from(BODY), headers: signed(BODY, { timestamp: 1000 }) },
  );
  const webhook = new Webhook(foreign.key);
  for (const body of [foreign.body, foreign.body.buffer]) {
    for (const headers of foreign.containers) {
      assert.deepEqual(webhook.verify(body, headers, { now: foreign.now }), JSON.parse(BODY));
    }
  }
});

test("worker threads verify side by side, each with its own keys", async () => {
  const workers = [0, 1, 2].map((index) => {
    const key = Buffer.alloc(32, index + 1);
    return inWorker(
      `const webhook = new Webhook(workerData.key);
       let delivery;
       for (let call = 0; call < 2000; call++) delivery = webhook.verifyDelivery("{}", workerData.headers);
       parentPort.postMessage(delivery);`,
      { key, headers: signed("{}", { key, id: `msg_${index}` }) },
    );
  });
  const messages = await Promise.all(workers.map((worker) => once(worker, "message")));
  assert.deepEqual(
    messages.map(([{ id, body }]) => [id, Buffer.from(body).toString()]),
    [0, 1, 2].map((index) => [`msg_${index}`, "{}"]),
  );
});

test("an error keeps its name and code when it ends a worker", async () => {
  const [error] = await once(inWorker('new Webhook(workerData).verify("", {})', SECRET), "error");
  assert.deepEqual([error.name, error.code], ["WebhookVerificationError", "missing_header"]);
});

test("errors log and clone with their cause, and without secrets", () => {
  const headers = signed(BODY, { key: Buffer.alloc(32, 7) });
  const error = errorOf(() => new Webhook(SECRET).verify(BODY, headers));
  const { name, code, message } = error;
  assert.deepEqual(JSON.parse(JSON.stringify(error)), { name, code, message });
  assert.equal(structuredClone(error).message, message);
  assert.match(error.stack, /^WebhookVerificationError: /);
  assert.match(inspect(error), /code: 'signature_mismatch'/);
  const timestamp = headers["webhook-timestamp"];
  const expectedMac = signed(BODY, { timestamp })["webhook-signature"].slice(3);
  for (const hidden of [SECRET.slice(6), expectedMac]) assert.ok(!inspect(error).includes(hidden));
});

test("objects that hold keys do not show them", () => {
  const { secretKey } = generateKeyPair();
  const webhook = new Webhook([SECRET, OTHER_SECRET]);
  const delivery = webhook.verifyDelivery(BODY, signed(BODY));
  for (const value of [webhook, delivery, new WebhookAsymmetricSigner(secretKey)]) {
    const shown = inspect(value, { showHidden: true, depth: null }) + JSON.stringify(value);
    assert.doesNotMatch(shown, /whsec_|whsk_|MDEyMzQ1|0123456789abcdef/);
  }
  assert.equal(inspect(webhook), 'Webhook {"scheme":"standard"}');
});

test("a delivery logs without its body, and serialises with it", () => {
  const body = JSON.stringify({ type: "a\nb", private: "契".repeat(20_000) });
  const headers = signed(body, { timestamp: 1000 });
  const delivery = new Webhook(SECRET).verifyDelivery(body, headers, { now: 1000 });
  assert.doesNotMatch(inspect(delivery), /private|\n/);
  assert.match(inspect(delivery), /msg_1/);
  assert.deepEqual(JSON.parse(JSON.stringify(delivery)), {
    id: "msg_1",
    timestamp: 1000,
    secretIndex: 0,
    eventType: "a\nb",
    topic: "a\nb",
    bodyBase64: Buffer.from(body).toString("base64"),
  });
});

test("a delivery outlives its Webhook", () => {
  const script = `
    const { Webhook } = require("hookstamp");
    const delivery = new Webhook(${JSON.stringify(SECRET)})
      .verifyDelivery(${JSON.stringify(BODY)}, ${JSON.stringify(signed(BODY))});
    setTimeout(() => { gc(); setTimeout(() => console.log(delivery.eventType), 20); }, 20);`;
  const output = execFileSync(process.execPath, ["--expose-gc", "-e", script]);
  assert.equal(output.toString().trim(), "envelope.completed");
});
