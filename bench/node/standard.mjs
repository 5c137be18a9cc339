// Standard Webhooks, against `standardwebhooks` and against what people write with node:crypto.

import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import * as hookstamp from "hookstamp";
import * as reference from "standardwebhooks";
import { payload, requestHeaders } from "./measure.mjs";

const [THEIRS, BY_HAND] = ["standardwebhooks", "hand-written node:crypto"];
const SIZES = [100, 512, 8192, 1048576, 25000000];
const TYPE = "envelope.completed";
const ID = "msg_2KWPBgLlAfxdpx2AI54pPJ85f4W";
const NO_JSON = { jsonParse: false };

const key = randomBytes(32);
const secret = `whsec_${key.toString("base64")}`;
const ours = new hookstamp.Webhook(secret);
const theirs = new reference.Webhook(secret);

const isNothing = (result) => result === undefined;
const isEvent = (event) => event.type === TYPE;
const macByHand = (id, timestamp, body) =>
  createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body);

function verifyByHand(body, headers) {
  const timestamp = headers["webhook-timestamp"];
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= 300)) throw new Error("stale");
  const expected = macByHand(headers["webhook-id"], timestamp, body).digest();
  for (const entry of headers["webhook-signature"].split(" ")) {
    const given = Buffer.from(entry.slice(3), "base64");
    if (entry.startsWith("v1,") && given.length === 32 && timingSafeEqual(given, expected)) return;
  }
  throw new Error("forged");
}

function request(shape, size, sign = (...message) => theirs.sign(...message)) {
  const [body, now] = [payload(shape, size), new Date()];
  const signed = {
    "webhook-id": ID,
    "webhook-timestamp": String(Math.floor(now / 1000)),
    "webhook-signature": sign(ID, now, body),
  };
  return { body, headers: requestHeaders(signed, body) };
}

async function signatureOnly(report, size, { body, headers }) {
  await report.compare(
    "verify, signature only",
    size,
    isNothing,
    () => ours.verify(body, headers, NO_JSON),
    [
      THEIRS,
      () => theirs.verify(body, headers, NO_JSON),
      { 512: 6.5, 8192: 7.5, 1048576: 8 }[size] ?? 1,
    ],
    [BY_HAND, () => verifyByHand(body, headers), 0.97],
    ...(size === 1048576
      ? [["SHA-256 alone", () => void createHash("sha256").update(body).digest(), 0.95]]
      : []),
  );
}

function withJson(report, name, size, { body, headers }, target = 1) {
  return report.compare(name, size, isEvent, () => ours.verify(body, headers), [
    THEIRS,
    () => theirs.verify(body, headers),
    target,
  ]);
}

function eventType(report, name, size, { body, headers }, target) {
  return report.compare(
    name,
    size,
    (type) => type === TYPE,
    () => ours.verifyDelivery(body, headers).eventType,
    [
      `${BY_HAND} and JSON.parse`,
      () => verifyByHand(body, headers) ?? JSON.parse(body.toString()).type,
      target,
    ],
  );
}

export async function sizesAndShapes(report) {
  for (const size of SIZES) {
    const envelope = request("envelope", size);
    await signatureOnly(report, size, envelope);
    await withJson(
      report,
      "verify, with JSON",
      size,
      envelope,
      { 512: 3.5, 8192: 2.4, 1048576: 2.1 }[size],
    );
    await eventType(report, "event type", size, envelope, 2);
  }
  for (const size of [512, 1048576]) {
    await eventType(report, "event type, last in the body", size, request("type-last", size), 1);
    for (const shape of ["japanese", "nested", "numbers"]) {
      await withJson(report, `verify, with JSON: ${shape}`, size, request(shape, size));
    }
    for (const shape of ["envelope", "japanese"]) {
      const { body, headers } = request(shape, size);
      await withJson(report, `verify a text body, with JSON: ${shape}`, size, {
        body: body.toString(),
        headers,
      });
    }
  }
}

function throws(action) {
  try {
    action();
  } catch (error) {
    return error.name === "WebhookVerificationError";
  }
  return false;
}

export async function otherPaths(report) {
  const { body, headers } = request("envelope", 512);
  const compare = (name, check, mine, other, target = 1) =>
    report.compare(name, 512, check, mine, [THEIRS, other, target]);

  const lines = Object.entries(headers);
  const titled = lines.map(([name, value]) => [
    name.replace(/\b./g, (first) => first.toUpperCase()),
    value,
  ]);
  for (const [name, given] of Object.entries({
    "mixed-case object": Object.fromEntries(titled),
    "Fetch Headers": new Headers(lines),
    Map: new Map(lines),
    pairs: lines,
  })) {
    await compare(
      `verify, headers as ${name}`,
      isNothing,
      () => ours.verify(body, given, NO_JSON),
      // It takes only an object, so its users convert.
      () =>
        theirs.verify(body, Symbol.iterator in given ? Object.fromEntries(given) : given, NO_JSON),
    );
  }

  const forged = Buffer.from(body).fill(32, 0, 1);
  for (const [name, args] of Object.entries({
    "a forgery": [forged, headers],
    "an unsigned request": [body, requestHeaders({}, body)],
  })) {
    await compare(
      `reject ${name}`,
      Boolean,
      () => throws(() => ours.verify(...args)),
      () => throws(() => theirs.verify(...args)),
    );
  }

  await compare(
    "build a Webhook and verify",
    isNothing,
    () => new hookstamp.Webhook(secret).verify(body, headers, NO_JSON),
    () => new reference.Webhook(secret).verify(body, headers, NO_JSON),
  );

  const newer = hookstamp.generateSecret();
  const [rotating, theirNewer] = [
    new hookstamp.Webhook([newer, secret]),
    new reference.Webhook(newer),
  ];
  await compare(
    "verify, second of two secrets",
    isNothing,
    () => rotating.verify(body, headers, NO_JSON),
    () => throws(() => theirNewer.verify(body, headers)) && theirs.verify(body, headers, NO_JSON),
  );
}

export async function signing(report) {
  const now = new Date();
  for (const size of [512, 1048576]) {
    const body = payload("envelope", size);
    const byHand = () => `v1,${macByHand(ID, Math.floor(now / 1000), body).digest("base64")}`;
    await report.compare(
      "sign",
      size,
      (signature) => signature === byHand(),
      () => ours.sign(ID, now, body),
      [THEIRS, () => theirs.sign(ID, now, body), 1],
      [BY_HAND, byHand],
    );
  }
}

export async function asymmetric(report) {
  const { secretKey, publicKey } = hookstamp.generateKeyPair();
  const libraries = [hookstamp, reference];
  const signers = libraries.map((library) => new library.WebhookAsymmetricSigner(secretKey));
  const verifiers = libraries.map((library) => new library.WebhookAsymmetric("ep_1", [publicKey]));
  const { body, headers } = request("envelope", 512, (...message) =>
    signers[1].sign("ep_1", ...message),
  );
  const [verify, theirVerify] = verifiers.map(
    (verifier) => () => verifier.verify(body, headers, NO_JSON),
  );
  await report.compare("verify v2a", 512, isNothing, verify, [THEIRS, theirVerify, 10]);
  const timestamp = new Date(headers["webhook-timestamp"] * 1000);
  const [sign, theirSign] = signers.map((signer) => () => signer.sign("ep_1", ID, timestamp, body));
  const isRight = (signature) => signature === headers["webhook-signature"];
  await report.compare("sign v2a", 512, isRight, sign, [THEIRS, theirSign, 1]);
}
