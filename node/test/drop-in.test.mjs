// Each test runs one program against `standardwebhooks` and against us, or one against the other.

import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { describe, test } from "node:test";
import * as ours from "hookstamp";
import * as theirs from "standardwebhooks";
import { Webhook as Svix } from "svix";
import { BODY, codeOf, KEY, OTHER_SECRET, SECRET } from "./support.mjs";

const ENDPOINT = "ep_1";
const now = new Date();
const { secretKey, publicKey } = ours.generateKeyPair();
const BODIES = [BODY, Buffer.from(BODY), new TextEncoder().encode("[1]"), ""];

const headersOf = (signature, prefix = "webhook") => ({
  [`${prefix}-id`]: "msg_1",
  [`${prefix}-timestamp`]: String(Math.floor(now / 1000)),
  [`${prefix}-signature`]: signature,
});

const parsed = (body) => (body.length === 0 ? undefined : JSON.parse(Buffer.from(body)));

test("every export and public method is here", () => {
  for (const [name, original] of Object.entries(theirs.default)) {
    const ourClass = ours.default[name];
    for (const [theirPart, ourPart] of [
      [original, ourClass],
      [original.prototype, ourClass.prototype],
    ]) {
      const missing = Object.getOwnPropertyNames(theirPart).filter(
        (member) => !(member in ourPart),
      );
      // These two are private in its type declarations.
      assert.deepEqual(
        missing.filter((member) => !["prefix", "challengeResponse"].includes(member)),
        [],
      );
    }
  }
  assert.equal(new ours.WebhookVerificationError("why").message, "why");
});

for (const [direction, sender, receiver] of [
  ["we sign, standardwebhooks verifies", ours, theirs],
  ["standardwebhooks signs, we verify", theirs, ours],
]) {
  describe(direction, () => {
    test("v1, with each form of secret", () => {
      const raw = { format: "raw" };
      for (const args of [[SECRET], [SECRET.slice(6)], [KEY, raw], ["é".repeat(20), raw]]) {
        const verifier = new receiver.Webhook(...args);
        for (const body of BODIES) {
          const headers = headersOf(new sender.Webhook(...args).sign("msg_1", now, body));
          assert.deepEqual(verifier.verify(body, headers), parsed(body));
          assert.equal(verifier.verify(body, headers, { jsonParse: false }), undefined);
          assert.throws(() => verifier.verify("0", headers), receiver.WebhookVerificationError);
        }
      }
    });

    test("v2a", () => {
      const signer = new sender.WebhookAsymmetricSigner(secretKey);
      assert.equal(signer.publicKey(), publicKey);
      const keys = [ours.generateKeyPair().publicKey, publicKey];
      for (const body of BODIES) {
        const headers = headersOf(signer.sign(ENDPOINT, "msg_1", now, body));
        const verify = (id) => new receiver.WebhookAsymmetric(id, keys).verify(body, headers);
        assert.deepEqual(verify(ENDPOINT), parsed(body));
        assert.throws(() => verify("ep_2"), receiver.WebhookVerificationError);
      }
    });

    test("v2a, through a KMS", () => {
      const kms = generateKeyPairSync("ed25519");
      const helpers = sender.WebhookAsymmetric;
      const hash = helpers.signedContentHash(ENDPOINT, "msg_1", now, BODY);
      const headers = headersOf(helpers.formatSignature(sign(null, hash, kms.privateKey)));
      const der = kms.publicKey.export({ type: "spki", format: "der" });
      for (const key of [der, der.subarray(-32)]) {
        const verifier = new receiver.WebhookAsymmetric(ENDPOINT, [helpers.formatPublicKey(key)]);
        assert.deepEqual(verifier.verify(BODY, headers), parsed(BODY));
      }
    });

    test("the endpoint challenge", () => {
      const challenge = ours.generateChallenge();
      for (const build of [
        (library) => new library.Webhook(SECRET),
        (library) => new library.WebhookAsymmetric(ENDPOINT, [publicKey]),
      ]) {
        const response = build(receiver).endpointVerificationResponse(challenge);
        const check = (...args) => build(sender).verifyEndpointVerificationResponse(...args);
        assert.equal(check(challenge, response), undefined);
        assert.throws(() => check(`${challenge}x`, response), sender.WebhookVerificationError);
        assert.throws(() => check(challenge, undefined), sender.WebhookVerificationError);
      }
    });
  });
}

test("svix, both ways, during a rotation", () => {
  const rotating = new ours.Webhook([OTHER_SECRET, SECRET], { scheme: "svix" });
  for (const secret of [SECRET, OTHER_SECRET]) {
    const svix = new Svix(secret);
    assert.doesNotThrow(() => svix.verify(BODY, rotating.signHeaders(BODY)));
    const headers = headersOf(svix.sign("msg_1", now, BODY), "svix");
    assert.deepEqual(rotating.verify(BODY, headers), parsed(BODY));
    assert.deepEqual(new ours.Webhook(secret).verify(BODY, headers), parsed(BODY));
  }
});

test("WebhookAsymmetric takes public keys and an endpoint id, and nothing less", () => {
  for (const keys of [[publicKey.slice(5)], [SECRET], [secretKey], publicKey, [], undefined]) {
    assert.equal(
      codeOf(() => new ours.WebhookAsymmetric(ENDPOINT, keys)),
      "invalid_secret",
    );
  }
  for (const id of [undefined, "", "ep.1", 1]) {
    assert.equal(
      codeOf(() => new ours.WebhookAsymmetric(id, [publicKey])),
      "invalid_argument",
    );
  }
  for (const key of [publicKey, SECRET, undefined]) {
    assert.equal(
      codeOf(() => new ours.WebhookAsymmetricSigner(key)),
      "invalid_secret",
    );
  }
});
