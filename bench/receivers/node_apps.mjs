// The route that ROUTE names, in the framework that FRAMEWORK names. Each reads the body, parses
// it and counts it.
import { serve } from "@hono/node-server";
import express from "express";
import Fastify from "fastify";
import { Hono } from "hono";
import { Webhook } from "hookstamp";
import { webhook as forExpress } from "hookstamp/express";
import { webhook as forFastify } from "hookstamp/fastify";
import { webhook as forFetch } from "hookstamp/fetch";
import { Redis } from "ioredis";
import { Webhook as StandardWebhook } from "standardwebhooks";

const { FOLDER, FRAMEWORK, PORT, REDIS_URL, ROUTE, SECRET } = process.env;
const [port, host] = [Number(PORT), "127.0.0.1"];
const ours = new Webhook(SECRET, { scheme: "bona-fide" });
const theirs = new StandardWebhook(SECRET);
let handled = 0;

function count(event) {
  if (event.type === "envelope.completed") handled += 1;
}

const handle = (delivery) => count(delivery.json());

/** The adapter's options, or nothing on a route without one. */
const options = {
  adapter: () => ({}),
  sqlite: () => ({ store: `${FOLDER}/fresh.db` }),
  million: () => ({ store: `${FOLDER}/million.db` }),
  redis: () => ({ store: new Redis(REDIS_URL), scope: "bench" }),
}[ROUTE]?.();

const parse =
  ROUTE === "bare" ? (body) => JSON.parse(body) : (body, headers) => theirs.verify(body, headers());

function serveExpress() {
  const app = express();
  if (options) {
    app.post("/hooks", forExpress(ours, handle, options));
  } else {
    app.post("/hooks", express.raw({ type: "application/json" }), (req, res) => {
      count(parse(req.body, () => req.headers));
      res.status(204).end();
    });
  }
  app.get("/handled", (_, res) => res.send(String(handled)));
  app.listen(port, host);
}

async function serveFastify() {
  const app = Fastify();
  if (options) {
    await app.register(forFastify(ours, handle, options), { prefix: "/hooks" });
  } else {
    app.addContentTypeParser("application/json", { parseAs: "buffer" }, (_, body, done) => {
      done(null, body);
    });
    app.post("/hooks", (request, reply) => {
      count(parse(request.body, () => request.headers));
      reply.code(204).send();
    });
  }
  app.get("/handled", () => String(handled));
  await app.listen({ port, host });
}

function serveHono() {
  const app = new Hono();
  if (options) {
    const receive = forFetch(ours, handle, options);
    app.post("/hooks", (c) => receive(c.req.raw));
  } else {
    app.post("/hooks", async (c) => {
      count(parse(await c.req.text(), () => c.req.header()));
      return c.body(null, 204);
    });
  }
  app.get("/handled", (c) => c.text(String(handled)));
  serve({ fetch: app.fetch, port, hostname: host });
}

await { Express: serveExpress, Fastify: serveFastify, Hono: serveHono }[FRAMEWORK]();
