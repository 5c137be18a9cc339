import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { RetryPolicy, Webhook } from "hookstamp";
import { bodyOf, codeOf, SECRET, signed, verdictOf, webhookOf } from "./support.mjs";

const optionsOf = ({ now, url, method }) => ({ now, url, method });

const lowerCased = (pairs) =>
  Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value]));

const runners = {
  verify(vector) {
    const webhook = webhookOf(vector);
    const verify = (headers) => webhook.verifyDelivery(bodyOf(vector), headers, optionsOf(vector));
    // A plain object takes a way of its own to the core.
    const asObject = Object.fromEntries(vector.headers);
    if (Object.keys(asObject).length === vector.headers.length) {
      assert.equal(
        verdictOf(() => verify(asObject)),
        vector.expect,
        "with headers as an object",
      );
    }
    const delivery = verify(vector.headers);
    const { id, timestamp, secretIndex, eventType, topic } = delivery;
    const fields = { id, timestamp, secret_index: secretIndex, event_type: eventType, topic };
    for (const [name, expected] of Object.entries(vector.delivery ?? {})) {
      assert.equal(fields[name], expected, name);
    }
  },

  sign(vector) {
    const webhook = webhookOf(vector);
    const { id, timestamp, url, method } = vector;
    const request = webhook.signRequest(bodyOf(vector), { id, timestamp, url, method });
    if (vector.expect !== "ok") return;
    assert.deepEqual(
      lowerCased(Object.entries(request.headers)),
      lowerCased(vector.signed_headers),
    );
    if (vector.signed_url !== undefined) assert.equal(request.url, vector.signed_url);
    const sign = () => webhook.sign(id, timestamp, bodyOf(vector), { url, method });
    // A scheme that has to change the URL cannot give a signature alone.
    if (vector.signature === undefined) assert.equal(codeOf(sign), "invalid_argument");
    else assert.equal(sign(), vector.signature);
  },

  challenge(vector) {
    const webhook = webhookOf(vector);
    const { challenge, response } = vector;
    const answered = webhook.endpointVerificationResponse(challenge);
    if (vector.expect !== "ok") return;
    assert.equal(answered, response);
    webhook.verifyEndpointVerificationResponse(challenge, response);
    const altered = response.replace(/,./, (start) => (start === ",A" ? ",B" : ",A"));
    assert.equal(
      codeOf(() => webhook.verifyEndpointVerificationResponse(challenge, altered)),
      "signature_mismatch",
    );
  },

  diagnose(vector) {
    const webhook = webhookOf(vector);
    const request = [bodyOf(vector), vector.headers, optionsOf(vector)];
    const { cause, code } = webhook.diagnose(...request);
    assert.equal(cause, vector.cause);
    assert.equal(
      code ?? "ok",
      verdictOf(() => webhook.verifyDelivery(...request)),
    );
  },

  json(vector) {
    const body = bodyOf(vector);
    const parsed = new Webhook(SECRET).verifyDelivery(body, signed(body)).json();
    if (vector.expect !== "ok") return;
    assert.equal(
      JSON.stringify(parsed),
      JSON.stringify(JSON.parse(`${body}`.replace(/^\ufeff/, ""))),
    );
  },

  retry(vector) {
    const { decision, retryAt } = new RetryPolicy(vector.scheme).decide({
      attempts: vector.attempts,
      status: vector.status,
      retryAfter: vector.retry_after,
      startedAt: vector.started_at,
      now: vector.now,
    });
    if (vector.expect !== "ok") return;
    assert.deepEqual([decision, retryAt], [vector.decision, vector.retry_at ?? null]);
  },
};

function problemWith(vector) {
  const kind = vector.kind ?? "verify";
  if (!Object.hasOwn(runners, kind)) return `unknown kind ${kind}`;
  try {
    const verdict = verdictOf(() => runners[kind](vector));
    return verdict === vector.expect ? undefined : `expected ${vector.expect}, got ${verdict}`;
  } catch (error) {
    return error.message;
  }
}

const folders = [
  fileURLToPath(new URL("../../tests/vectors", import.meta.url)),
  process.env.HOOKSTAMP_EXTRA_VECTORS,
].filter(Boolean);

for (const folder of folders) {
  const files = readdirSync(folder).filter((name) => /(?<!^schema)\.json$/.test(name));
  test(`${folder} has vectors`, () => assert.notEqual(files.length, 0));

  for (const file of files) {
    test(file, () => {
      const vectors = JSON.parse(readFileSync(join(folder, file), "utf8"));
      assert.ok(vectors.length > 0);
      const failures = vectors.flatMap((vector) => {
        const problem = problemWith(vector);
        return problem === undefined ? [] : [`${vector.name}: ${problem}`];
      });
      assert.ok(
        failures.length === 0,
        `${failures.length} failed:\n${failures.slice(0, 20).join("\n")}`,
      );
    });
  }
}
