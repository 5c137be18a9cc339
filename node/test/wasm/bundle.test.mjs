// What a bundler makes of the package for a Worker.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { bundleWorker, RECEIVING_WORKER, VERIFYING_WORKER } from "./workers.mjs";

const modulesOf = ({ files }) =>
  files.filter((file) => file.endsWith(".wasm")).map((file) => basename(file));

test("a Worker that only verifies is at most 400 kB, with its WebAssembly", async () => {
  const bundle = await bundleWorker(VERIFYING_WORKER);
  assert.ok(bundle.bytes <= 400_000, `${bundle.bytes} bytes`);
  assert.deepEqual(modulesOf(bundle), ["hookstamp.wasm"]);
});

test("a program carries only the parts that it imports", async () => {
  const carries = ({ sources }, pattern) => sources.some((source) => pattern.test(source));
  const verifying = await bundleWorker(VERIFYING_WORKER);
  assert.ok(!carries(verifying, /receiving\/|receipts|retry|asymmetric|testing/));
  const receiving = await bundleWorker(RECEIVING_WORKER);
  assert.ok(carries(receiving, /receiving\/receiver/));
  assert.ok(!carries(receiving, /express|fastify|gate|retry|asymmetric|testing/));
});

test("a Worker that only publishes carries no WebAssembly", async () => {
  const bundle = await bundleWorker(`
    import { Client } from "hookstamp/client";
    export default { scheduled: (_, env) => new Client(env.URL, env.KEY).publish("a.b", 1) };`);
  assert.deepEqual(modulesOf(bundle), []);
});
