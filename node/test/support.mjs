import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { Webhook, WebhookError } from "hookstamp";

export const KEY = Buffer.from("0123456789abcdef0123456789abcdef");
export const SECRET = `whsec_${KEY.toString("base64")}`;
export const OTHER_SECRET = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
export const BODY = '{ "type": "envelope.completed", "data": { "name": "契約" } }';

export const unixNow = () => Math.floor(Date.now() / 1000);

/** Standard Webhooks headers, made without the library under test. */
export function signed(body, { id = "msg_1", timestamp = unixNow(), key = KEY } = {}) {
  const mac = createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest("base64");
  return {
    "webhook-id": id,
    "webhook-timestamp": String(timestamp),
    "webhook-signature": `v1,${mac}`,
  };
}

/** The error that `action` throws, which must be one of ours. */
export function errorOf(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof WebhookError) return error;
    throw error;
  }
  return assert.fail("nothing was thrown");
}

export const codeOf = (action) => errorOf(action).code;

/** `ok`, or the code of the error that `action` throws. */
export function verdictOf(action) {
  try {
    action();
    return "ok";
  } catch (error) {
    if (error instanceof WebhookError) return error.code;
    throw error;
  }
}

/** One of the files in tests/vectors. */
export const readVectors = (file) =>
  JSON.parse(readFileSync(new URL(`../../tests/vectors/${file}`, import.meta.url)));

export const bodyOf = (vector) =>
  vector.body_base64 === undefined
    ? Buffer.from(vector.body ?? "")
    : Buffer.from(vector.body_base64, "base64");

export function webhookOf(vector) {
  const secrets = vector.secrets.map((secret) =>
    typeof secret === "string" ? secret : Buffer.from(secret.base64, "base64"),
  );
  return new Webhook(secrets, {
    scheme: vector.scheme,
    tolerance: vector.tolerance,
    maxBodyBytes: vector.max_body_bytes,
    endpointId: vector.endpoint_id,
  });
}
