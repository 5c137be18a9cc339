// Other schemes, against each provider's own package. Both sides start from the request's bytes.

import { createHmac, generateKeyPairSync, sign, timingSafeEqual, verify } from "node:crypto";
import { parse } from "node:querystring";
import * as github from "@octokit/webhooks-methods";
import slack from "@slack/bolt";
import { Webhook } from "hookstamp";
import Stripe from "stripe";
import twilio from "twilio";
import { payload, requestHeaders } from "./measure.mjs";

const SECRET = "whsec_8f742231b10e8888abcd99yyyzzz85a5";
const NO_JSON = { jsonParse: false };
const passed = (result) => result === true;

function ourCheck(scheme, body, headers, options = NO_JSON, secret = SECRET) {
  const webhook = new Webhook(secret, { scheme });
  return () => webhook.verify(body, headers, options) === undefined;
}

const signedBy = (scheme, body, options) =>
  requestHeaders(new Webhook(SECRET, { scheme }).signHeaders(body, options), body);

export async function officialPackages(report) {
  const body = payload("envelope", 512);
  const [forStripe, forGithub, forSlack] = ["stripe", "github", "slack"].map((scheme) =>
    signedBy(scheme, body),
  );

  const crypto = Stripe.createNodeCryptoProvider();
  const stripeArgs = [body, forStripe["stripe-signature"], SECRET, 300, crypto];
  await report.compare("Stripe, signature only", 512, passed, ourCheck("stripe", body, forStripe), [
    "stripe",
    () => Stripe.webhooks.signature.verifyHeader(...stripeArgs),
    1,
  ]);
  const stripe = new Webhook(SECRET, { scheme: "stripe" });
  await report.compare(
    "Stripe, with JSON",
    512,
    (event) => event.id === "evt_1",
    () => stripe.verify(body, forStripe),
    ["stripe", () => Stripe.webhooks.constructEvent(...stripeArgs), 1],
  );

  await report.compare("GitHub", 512, passed, ourCheck("github", body, forGithub), [
    "@octokit/webhooks-methods",
    () => github.verify(SECRET, body.toString(), forGithub["x-hub-signature-256"]),
    1,
  ]);

  await report.compare("Slack", 512, passed, ourCheck("slack", body, forSlack), [
    "@slack/bolt",
    () =>
      slack.isValidSlackRequest({
        signingSecret: SECRET,
        body: body.toString(),
        headers: forSlack,
      }),
    1,
  ]);

  const url = "https://app.example.com/hooks/sms";
  const fields = Array.from({ length: 16 }, (_, index) => [
    `Field${(index * 7) % 16}`,
    `+1555 ${index}`.padEnd(21, "x"),
  ]);
  const form = Buffer.from(String(new URLSearchParams(fields)).padEnd(512, "x"));
  const forTwilio = {
    ...signedBy("twilio", form, { url }),
    "content-type": "application/x-www-form-urlencoded",
  };
  const validate = (parsed) =>
    twilio.validateRequest(SECRET, forTwilio["x-twilio-signature"], url, parsed);
  const parsedEarlier = parse(form.toString());
  await report.compare(
    "Twilio",
    form.length,
    passed,
    ourCheck("twilio", form, forTwilio, { url, ...NO_JSON }),
    ["twilio", () => validate(parse(form.toString())), 1],
    ["twilio, given the form already parsed", () => validate(parsedEarlier)],
  );
}

export async function otherAlgorithms(report) {
  const body = payload("envelope", 512);
  const peer = "hand-written node:crypto";
  for (const [scheme, hash] of [
    ["vercel", "sha1"],
    ["paystack", "sha512"],
  ]) {
    const headers = signedBy(scheme, body);
    const mac = () => createHmac(hash, SECRET).update(body).digest();
    await report.compare(
      `HMAC-${hash.toUpperCase()} (${scheme})`,
      512,
      passed,
      ourCheck(scheme, body, headers),
      [peer, () => timingSafeEqual(mac(), Buffer.from(headers[`x-${scheme}-signature`], "hex")), 1],
    );
  }

  const timestamp = String(Math.floor(Date.now() / 1000));
  const content = () => Buffer.concat([Buffer.from(timestamp), body]);
  const twilioEmail = "x-twilio-email-event-webhook";
  for (const { name, scheme, keys, hash, encoding, keyStart, names } of [
    {
      name: "Ed25519",
      scheme: "discord",
      keys: generateKeyPairSync("ed25519"),
      hash: null,
      encoding: "hex",
      keyStart: -32,
      names: ["x-signature-ed25519", "x-signature-timestamp"],
    },
    {
      name: "ECDSA P-256",
      scheme: "sendgrid",
      keys: generateKeyPairSync("ec", { namedCurve: "P-256" }),
      hash: "sha256",
      encoding: "base64",
      keyStart: 0,
      names: [`${twilioEmail}-signature`, `${twilioEmail}-timestamp`],
    },
  ]) {
    const signature = sign(hash, content(), keys.privateKey).toString(encoding);
    const headers = requestHeaders({ [names[0]]: signature, [names[1]]: timestamp }, body);
    const der = keys.publicKey.export({ type: "spki", format: "der" });
    const check = ourCheck(
      scheme,
      body,
      headers,
      NO_JSON,
      der.subarray(keyStart).toString(encoding),
    );
    await report.compare(`${name} (${scheme})`, 512, passed, check, [
      peer,
      () => verify(hash, content(), keys.publicKey, Buffer.from(signature, encoding)),
    ]);
  }
}
