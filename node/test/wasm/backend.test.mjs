// What is particular to WebAssembly. `make test-wasm` runs these with HOOKSTAMP_BACKEND=wasm.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BODY, errorOf, SECRET, signed } from "../support.mjs";

/** A copy of the library with a module of its own, and that module's memory. */
async function freshCopy(t) {
  const instances = t.mock.method(WebAssembly, "Instance");
  const library = await import("../../dist/browser/index.mjs");
  return { library, memory: instances.mock.calls[0].result.exports.memory };
}

test("the package says that it is on WebAssembly, and that it has no SQLite there", async () => {
  const { backend, Webhook } = await import("hookstamp");
  const { webhook } = await import("hookstamp/fetch");
  assert.equal(backend, "wasm");
  const error = errorOf(() => webhook(new Webhook(SECRET), () => {}, { store: "hooks.db" }));
  assert.equal(error.name, "WebhookConfigError");
  assert.match(error.message, /SQLite.*WebAssembly.*HOOKSTAMP_BACKEND is wasm.*Redis/);
});

test("a runtime that refuses random bytes gets an error, and can go on", async (t) => {
  const { generateSecret } = await import("hookstamp");
  t.mock.method(crypto, "getRandomValues", () => assert.fail("refused"), { times: 1 });
  assert.match(errorOf(generateSecret).message, /random/);
  assert.notEqual(generateSecret(), generateSecret());
});

test("the module's memory", async (t) => {
  const { library, memory } = await freshCopy(t);
  const webhook = new library.Webhook(SECRET);

  await t.test("is not shared, which many platforms forbid", () => {
    assert.ok(memory.buffer instanceof ArrayBuffer);
  });

  await t.test("keeps no copy of a secret that it refused", () => {
    const refused = `${SECRET.toUpperCase()}!`;
    assert.throws(() => new library.Webhook(refused), { code: "invalid_secret" });
    assert.ok(!Buffer.from(memory.buffer).includes(refused.slice(16)));
  });

  await t.test("does not grow for a body over the limit", () => {
    const before = memory.buffer.byteLength;
    const body = new Uint8Array(webhook.maxBodyBytes + 1);
    assert.throws(() => webhook.verify(body, signed("")), { code: "body_too_large" });
    assert.equal(memory.buffer.byteLength, before);
  });

  await t.test("stays flat over many calls, failures included", () => {
    const headers = signed(BODY);
    const round = () => {
      for (let call = 0; call < 10_000; call++) {
        assert.equal(webhook.verifyDelivery(BODY, headers).eventType, "envelope.completed");
        assert.throws(() => webhook.verify("{}", headers), { code: "signature_mismatch" });
      }
      return memory.buffer.byteLength;
    };
    assert.equal(round(), round());
  });

  await t.test("grows in step with bodies that keep getting larger", () => {
    const megabyte = 1024 * 1024;
    for (let size = megabyte; size <= 8 * megabyte; size += megabyte / 2) {
      const body = Buffer.alloc(size, "a");
      assert.equal(webhook.verifyDelivery(body, signed(body)).id, "msg_1");
    }
    assert.ok(memory.buffer.byteLength < 3 * 8 * megabyte, `${memory.buffer.byteLength} bytes`);
  });
});
