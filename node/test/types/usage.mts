// Compiled, never run: what must pass the type checker, and what must not.

import type { IncomingMessage } from "node:http";
import type { DatabaseSync } from "node:sqlite";
import createFastify from "fastify";
import { type Context, Hono } from "hono";
import hookstamp, {
  type BonaFideEvent,
  type EndorsedSignEvent,
  Inbox,
  Receipts,
  RetryPolicy,
  type Webhook,
  WebhookVerificationError,
} from "hookstamp";
import { ApiError, Client, enqueue } from "hookstamp/client";
import { webhook as express } from "hookstamp/express";
import { webhook as fastify } from "hookstamp/fastify";
import { webhook as fetch } from "hookstamp/fetch";
import type { Redis } from "ioredis";
import type { Pool } from "pg";
import type { createClient } from "redis";
import type * as reference from "standardwebhooks";

declare const request: IncomingMessage;
declare const ioredis: Redis;
declare const nodeRedis: ReturnType<typeof createClient>;
const wh: Webhook = new hookstamp.Webhook(["secret", new Uint8Array(32)]);

type Public<Type> = { [Member in keyof Type]: Type[Member] };
wh satisfies Public<reference.Webhook>;
new hookstamp.WebhookAsymmetric("", []) satisfies Public<reference.WebhookAsymmetric>;
new hookstamp.WebhookAsymmetricSigner("") satisfies Public<reference.WebhookAsymmetricSigner>;

wh.verify(Buffer.alloc(0), request.headers);
wh.verify(new ArrayBuffer(0), request.rawHeaders);
wh.verify("", new Headers(), { now: new Date() });
wh.verify("", new Map<string, string>());
wh.verify("", [["name", "value"]]);
// @ts-expect-error A parsed body.
wh.verify({ type: "a" }, request.headers);
// @ts-expect-error Not one of this class's codes.
new WebhookVerificationError("").code satisfies "invalid_secret";

const delivery = wh.verifyDelivery("", request.headers);
delivery.json<{ amount: number }>().amount satisfies number;
[delivery.id, delivery.topic, delivery.headers.get("x-id")] satisfies (string | null)[];
// @ts-expect-error Nothing is known of an event that has no type.
delivery.json().amount;

for (const store of [ioredis, nodeRedis, "hooks.db"]) new Receipts(wh, store, { scope: "a" });

const decided = new RetryPolicy().decide({ attempts: 1, status: null, startedAt: 0 });
if (decided.decision === "retry") decided.delay satisfies number;

express(wh, (delivery, req, res) => res.send([delivery.id, req.ip]), { scope: (req) => req.path });
express(async () => undefined, { "any.type": (delivery) => delivery.json() });
express<EndorsedSignEvent>(wh, {
  "document.signed": (delivery) => delivery.json().data.documentId satisfies string,
  "*": (delivery) => delivery.json().tenantId,
});
// @ts-expect-error No such event.
express<BonaFideEvent>(wh, { "envelope.complete": () => {} });
// @ts-expect-error Only a completed envelope has values.
express<BonaFideEvent>(wh, { "envelope.sealed": (delivery) => delivery.json().data.values });

createFastify().register(fastify(wh, (_delivery, _request, reply) => reply.code(202)));

fetch(wh, () => {}) satisfies (request: Request) => Promise<Response>;
const receive = fetch<unknown, [Context]>(wh, (_delivery, _request, context) => context.text("ok"));
new Hono().post("/", (context) => receive(context.req.raw, context));

declare const pool: Pool;
declare const sqlite: DatabaseSync;
for (const database of [pool, sqlite]) express(wh, ({ db }) => db.query("SELECT 1"), { database });
// @ts-expect-error A path is a store, not a database.
express(wh, () => {}, { database: "app.db" });

const inbox = new Inbox(pool, { name: "billing", database: pool, retry: [1, 60] });
express(wh, inbox, { source: "bona-fide" });
inbox.on<BonaFideEvent>("bona-fide", "envelope.*", "form.*", (delivery) => delivery.json().type);
(await inbox.counts()).dead satisfies number;
// @ts-expect-error No such state.
await inbox.list({ status: "failed" });

export async function sending(hooks: Client, pool: Pool): Promise<string> {
  const event = await new Client("", "").publish("a.b", { n: 1 }, { tenant: "acme", id: "x" });
  for await (const endpoint of hooks.each((cursor) => hooks.listEndpoints({ cursor }))) {
    await hooks.recoverEndpoint(endpoint.id, { since: new Date() });
  }
  await enqueue(await pool.connect(), "a.b", 1, { tenant: "acme", mode: "live" });
  // @ts-expect-error A pool has no transaction.
  await enqueue(pool, "a.b", 1, { tenant: "acme", mode: "live" });
  // @ts-expect-error An endpoint needs its url.
  await hooks.createEndpoint({ tenant: "acme" }).catch((error) => error instanceof ApiError);
  return event.createdAt;
}
