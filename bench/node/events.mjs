// Verifying and reading an event's id and topic, beside verifying and parsing with each SDK.

import { isDeepStrictEqual } from "node:util";
import * as github from "@octokit/webhooks-methods";
import slack from "@slack/bolt";
import { Webhook } from "hookstamp";
import Stripe from "stripe";
import { payload, requestHeaders } from "./measure.mjs";

const SECRET = "whsec_8f742231b10e8888abcd99yyyzzz85a5";
const SIZES = [2048, 8192, 65536, 1048576];
const TARGET = 2;

const stripeCrypto = Stripe.createNodeCryptoProvider();

function withStripe(body, headers) {
  const signature = headers["stripe-signature"];
  const event = Stripe.webhooks.constructEvent(body, signature, SECRET, 300, stripeCrypto);
  return [event.id, event.type];
}

async function withOctokit(body, headers) {
  const text = body.toString();
  if (!(await github.verify(SECRET, text, headers["x-hub-signature-256"])))
    throw new Error("forged");
  const [name, { action }] = [headers["x-github-event"], JSON.parse(text)];
  return [null, action ? `${name}.${action}` : name];
}

function withBolt(body, headers) {
  const text = body.toString();
  slack.verifySlackRequest({ signingSecret: SECRET, body: text, headers });
  const event = JSON.parse(text);
  return [event.event_id, event.event.type];
}

const OCTOKIT = ["@octokit/webhooks-methods", withOctokit];

/** A payload's shape, its id and topic, and the SDK that reads it. */
const EVENTS = [
  ["stripe", ["evt_1", "invoice.paid"], ["stripe", withStripe]],
  ["github", [null, "pull_request.opened"], OCTOKIT],
  ["github-push", [null, "push"], OCTOKIT],
  ["slack", ["evt_1", "app_mention"], ["@slack/bolt", withBolt]],
];

export async function idsAndTopics(report) {
  for (const size of SIZES) {
    for (const [shape, names, [peer, withSdk]] of EVENTS) {
      const [scheme] = shape.split("-");
      const [webhook, body] = [new Webhook(SECRET, { scheme }), payload(shape, size)];
      const unsigned = scheme === "github" ? { "x-github-event": names[1].split(".")[0] } : {};
      const headers = requestHeaders({ ...webhook.signHeaders(body), ...unsigned }, body);
      await report.compare(
        `verify, id and topic: ${shape}`,
        size,
        (found) => isDeepStrictEqual(found, names),
        () => {
          const { id, topic } = webhook.verifyDelivery(body, headers);
          return [id, topic];
        },
        [peer, () => withSdk(body, headers), TARGET],
      );
    }
  }
}
