// What an event is: its id, topic, headers and JSON, and the handler that it reaches.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { describeScheme, Receipts, schemes, Webhook } from "hookstamp";
import { webhook } from "hookstamp/fetch";
import { signedEvent } from "hookstamp/testing";
import { frameworks, post, recordingLogger, slowStore, statusOf } from "./servers.mjs";
import { bodyOf, errorOf, readVectors, SECRET, signed, webhookOf } from "./support.mjs";

const FORM = "application/x-www-form-urlencoded";
const URL = "https://app.example/hooks";
const [github, shopify] = ["github", "shopify"].map((scheme) => new Webhook(SECRET, { scheme }));
const recorded = () => ({ store: slowStore(), scope: "test", logger: recordingLogger() });

describe("through a store, a retry is skipped and a near twin runs", { concurrency: true }, () => {
  const vectors = readVectors("events.json").filter(({ expect }) => expect === "ok");
  const families = Map.groupBy(vectors, ({ name }) => name.replace(/, (sent again|another).*/, ""));
  for (const [name, family] of families) {
    // Nothing tells these schemes' events apart, so they take no store without a key.
    if (["dropbox", "woocommerce"].includes(family[0].scheme)) continue;
    test(name, async () => {
      const source = webhookOf(family[0]);
      const receipts = new Receipts(source, slowStore(), { scope: "test" });
      for (const vector of family) {
        const { now, url, method } = vector;
        const delivery = source.verifyDelivery(bodyOf(vector), vector.headers, {
          now,
          url,
          method,
        });
        const claim = await receipts.claim(delivery);
        assert.equal(claim.state, vector.name.includes("sent again") ? "done" : "new", vector.name);
        await receipts.done(claim);
      }
    });
  }
});

describe("a sample verifies and reads back", () => {
  const signers = readVectors("signing.json");
  const unnamed = ["dropbox", "replicate", "twilio", "xero"];
  for (const scheme of schemes()) {
    test(scheme, () => {
      const source = webhookOf(signers.find((vector) => vector.scheme === scheme));
      const { id, body, headers, url } = signedEvent(source, "invoice.paid", { url: URL });
      const delivery = source.verifyDelivery(body, headers, { url });
      assert.equal(delivery.topic, unnamed.includes(scheme) ? null : "invoice.paid");
      const description = describeScheme(scheme);
      const signsId = "event_id_field" in description || "id" in description.headers;
      assert.equal(delivery.id, signsId ? id : null);
      assert.notEqual(signedEvent(source, "invoice.paid", { url: URL }).body, body);
    });
  }
});

test("a custom scheme's sample takes the user's values", () => {
  const scheme = {
    ...describeScheme("lemon-squeezy"),
    name: "acme",
    event_id_field: ["meta", "id"],
  };
  const source = new Webhook(SECRET, { scheme });
  const options = { data: { total: 7 }, fields: { meta: { live: true } }, id: "e7" };
  const { body, headers } = signedEvent(source, "paid", options);
  assert.deepEqual(source.verify(body, headers), {
    data: { total: 7 },
    meta: { event_name: "paid", id: "e7", live: true },
  });
});

test("an id keeps its digits, and survives cloning", () => {
  const stripe = new Webhook(SECRET, { scheme: "stripe" });
  const body = '{"id":9007199254740993,"type":"invoice.paid"}';
  const delivery = stripe.verifyDelivery(body, stripe.signHeaders(body));
  assert.deepEqual([delivery.id, structuredClone(delivery).id], Array(2).fill("9007199254740993"));
});

test("a delivery keeps the bytes that were verified, though another thread shares them", () => {
  const [source, text] = [new Webhook(SECRET), '{"type":"paid"}'];
  for (const view of [(memory) => memory, Buffer.from, (memory) => new DataView(memory)]) {
    const memory = new SharedArrayBuffer(text.length);
    Buffer.from(memory).write(text);
    const delivery = source.verifyDelivery(view(memory), signed(text));
    Buffer.from(memory).write('{"type":"void"}');
    assert.deepEqual([delivery.json(), delivery.topic], [{ type: "paid" }, "paid"]);
  }
});

test("a pattern on an unsigned topic needs trustHeaders", () => {
  assert.match(errorOf(() => webhook(github, { push() {} })).message, /trustHeaders/);
});

test("the diagnosis of a body that was compressed after signing names gzip", () => {
  const headers = { ...signed("{}"), "content-encoding": "gzip" };
  assert.match(new Webhook(SECRET).diagnose(gzipSync("{}"), headers).message, /gzip/);
});

for (const [name, framework] of Object.entries(frameworks)) {
  const route = async (...args) => `${await framework.serve(...args)}/hooks/a`;

  describe(name, () => {
    test("a form's payload reaches the handler of its topic", async (context) => {
      const seen = [];
      const handlers = {
        pull_request: () => seen.push("coarse"),
        "pull_request.opened": (delivery) => seen.push([delivery.topic, delivery.json().title]),
      };
      const url = await route(context, github, handlers, { ...recorded(), trustHeaders: true });
      for (const action of ["opened", "closed"]) {
        const payload = JSON.stringify({ action, title: "契約 + 1" });
        const body = String(new URLSearchParams({ payload }));
        const headers = { ...github.signHeaders(body), "X-GitHub-Event": "pull_request" };
        assert.equal(await statusOf(url, { body, headers, type: FORM }), 200);
      }
      assert.deepEqual(seen, [["pull_request.opened", "契約 + 1"], "coarse"]);
    });

    test("Shopify's repeats are told by their header, and its ids keep every digit", async (context) => {
      const seen = [];
      const handler = (delivery) => seen.push(delivery.headers["x-shopify-webhook-id"]);
      const url = await route(context, shopify, handler, recorded());
      for (const [order, id] of [
        [2, "a"],
        [2, "a"],
        [2, "b"],
        [3, "b"],
      ]) {
        const body = `{"id":900719925474099${order}}`;
        await post(url, {
          body,
          headers: { ...shopify.signHeaders(body), "X-Shopify-Webhook-Id": id },
        });
      }
      assert.deepEqual(seen, ["a", "b", "b"]);
    });

    test("key can read any header", async (context) => {
      let runs = 0;
      const key = (delivery) => delivery.headers.get("X-Order");
      const url = await route(context, new Webhook(SECRET), () => runs++, { ...recorded(), key });
      for (const order of ["a", "a", "b"]) {
        await post(url, { body: "{}", headers: { ...signed("{}"), "x-order": order } });
      }
      assert.equal(runs, 2);
    });

    test("a compressed body is never acknowledged unhandled", async (context) => {
      const [options, text] = [recorded(), '{"type":"order.paid"}'];
      const url = await route(context, new Webhook(SECRET), { "order.paid"() {} }, options);
      const body = gzipSync(text);
      for (const [signedBytes, status] of [
        [body, 503],
        [text, 400],
      ]) {
        const headers = { ...signed(signedBytes), "content-encoding": "gzip" };
        assert.equal(await statusOf(url, { body, headers }), status);
      }
      assert.match(options.logger.text(), /^error: .*not handled.*\nwarn: .*gzip/);
    });
  });
}
