// Real servers on loopback, one for each framework, behind one way of starting them.

import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import express5 from "express";
import express4 from "express4";
import createFastify from "fastify";
import { Hono } from "hono";
import { webhook as expressWebhook } from "hookstamp/express";
import { webhook as fastifyWebhook } from "hookstamp/fastify";
import { webhook as fetchWebhook } from "hookstamp/fetch";
import { signed } from "./support.mjs";

export const EVENT = '{ "type": "envelope.completed" }';

/** Serves a request listener until the test ends, and gives its origin. */
export async function listen(context, listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  context.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function listenFastify(context, app) {
  await app.ready();
  return listen(context, app.routing);
}

const onExpress = (express) => ({
  serve(context, ...route) {
    const app = express().set("env", "test");
    return listen(context, app.all("/hooks/:name", expressWebhook(...route)));
  },
  serveBehind(context, after, ...route) {
    const app = express().set("env", "test");
    app.use((_request, response, next) => {
      const { end } = response;
      response.end = (...args) => {
        response.statusCode = after() ?? response.statusCode;
        return end.apply(response, args);
      };
      next();
    });
    return listen(context, app.all("/hooks/:name", expressWebhook(...route)));
  },
  nameIn: (request) => request.params.name,
  answer: (status, text, _request, response) => response.status(status).send(text),
});

/**
 * `nameIn` and `answer` take the arguments that a handler gets after the delivery. `serveBehind`
 * adds middleware that calls `after` as each answer leaves, which may throw or give another status.
 */
export const frameworks = {
  "Express 4": onExpress(express4),
  "Express 5": onExpress(express5),
  Fastify: {
    serve: (context, ...route) =>
      listenFastify(
        context,
        createFastify().register(fastifyWebhook(...route), { prefix: "/hooks/:name" }),
      ),
    serveBehind: (context, after, ...route) =>
      listenFastify(
        context,
        createFastify()
          .addHook(
            "onSend",
            async (_request, reply) => void reply.code(after() ?? reply.statusCode),
          )
          .register(fastifyWebhook(...route), { prefix: "/hooks/:name" }),
      ),
    nameIn: (request) => request.params.name,
    answer: (status, text, _request, reply) => reply.code(status).send(text),
  },
  Hono: {
    serve(context, ...route) {
      const receive = fetchWebhook(...route);
      const app = new Hono()
        .all("/hooks/:name", (hono) => receive(hono.req.raw, hono))
        .onError((_error, hono) => hono.text("failed", 500));
      return listen(context, getRequestListener(app.fetch));
    },
    nameIn: (_request, hono) => hono.req.param("name"),
    answer: (status, text, _request, hono) =>
      text ? hono.text(text, status) : hono.body(null, status),
  },
};

export async function send(url, init) {
  const response = await fetch(url, { redirect: "manual", ...init });
  return { status: response.status, text: await response.text(), headers: response.headers };
}

export function post(
  url,
  { body = EVENT, id, key, headers = signed(body, { id, key }), type } = {},
) {
  const typed = { "content-type": type ?? "application/json", ...headers };
  return send(url, { method: "POST", body, headers: typed });
}

export const statusOf = async (...request) => (await post(...request)).status;

/** Starts a POST on a bare socket, for bodies that no well-behaved client would send. */
export function startPost(context, url, headers) {
  const { port, pathname } = new URL(url);
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  context.after(() => socket.destroy());
  const lines = Object.entries({
    host: "127.0.0.1",
    "content-type": "application/json",
    ...headers,
  });
  socket.write(
    `POST ${pathname} HTTP/1.1\r\n${lines.map((line) => line.join(": ")).join("\r\n")}\r\n\r\n`,
  );
  const status = new Promise((resolve) => {
    socket.once("data", (data) => resolve(Number(String(data).split(" ")[1])));
  });
  return { socket, status };
}

export function storePath(context) {
  const folder = mkdtempSync(join(tmpdir(), "hookstamp-"));
  context.after(() => rmSync(folder, { recursive: true }));
  return join(folder, "hooks.db");
}

export function recordingLogger() {
  const lines = [];
  const at = (level) => (message) => lines.push(`${level}: ${message}`);
  return { info: at("info"), warn: at("warn"), error: at("error"), text: () => lines.join("\n") };
}

/** A promise, and the function that resolves it. */
export function signal() {
  let fire;
  const fired = new Promise((resolve) => {
    fire = resolve;
  });
  return { fire, fired };
}

export async function until(condition) {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`never became true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

/** A custom store that is slow to write, so that an answer sent too early would be noticed. */
export function slowStore() {
  const records = new Map();
  const later = (change) => new Promise((resolve) => setTimeout(() => resolve(change()), 30));
  return {
    records,
    claim(key, token) {
      if (records.has(key)) return records.get(key) === "done" ? "done" : "busy";
      records.set(key, token);
      return "new";
    },
    done: (key) => later(() => records.set(key, "done")),
    release: (key, token) => later(() => records.get(key) === token && records.delete(key)),
    forget: (key) => later(() => records.delete(key)),
  };
}
