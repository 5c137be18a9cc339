import type { IncomingMessage } from "node:http";
import type { Request, RequestHandler, Response } from "express";
import type { Answer } from "./backend/full.js";
import type { Framework, Terms } from "./receiving/framework.js";
import { NodeExchange } from "./receiving/node-exchange.js";
import { readNodeBody, sendNodeAnswer, takeBuffered } from "./receiving/node-http.js";
import type { Handling, Logger, ReceiveOptions, WebhookSource } from "./receiving/options.js";
import { Receiver } from "./receiving/receiver.js";
import { describeFailure } from "./values.js";

type Context = [request: Request, response: Response];

export type ExpressOptions<Event = unknown> = ReceiveOptions<Event, Context>;

/**
 * The whole of a webhook route for Express 4 or 5: it reads and verifies the body, skips repeats,
 * runs your handler and answers. A handler's error goes to your error middleware.
 */
export function webhook<Event = unknown>(
  source: WebhookSource<Context>,
  handler: Handling<Event, Context>,
  options?: ExpressOptions<Event>,
): RequestHandler {
  const receiver = new Receiver(express, source, handler, options);
  return (request, response, next) => {
    receiver.receive([request, response]).catch((error: unknown) => {
      // To `next`, a falsy value or "route" means that nothing went wrong.
      const isObject = typeof error === "object" && error !== null;
      if (typeof next !== "function") answerFailure(response, error, receiver.logger);
      else next(isObject ? error : new Error("the webhook handler failed", { cause: error }));
    });
  };
}

/** Function hosts call a handler with no `next`, and so with no error middleware behind it. */
function answerFailure(response: Response, error: unknown, logger: Logger): void {
  logger.error(`the webhook handler failed: ${describeFailure(error)}`);
  if (!response.headersSent) response.writeHead(500).end();
  else if (!response.writableEnded) response.destroy();
}

/** Keeps the signed bytes under a global parser: `express.json({ verify: keepRawBody })`. */
export function keepRawBody(request: IncomingMessage, _response: unknown, body: Buffer): void {
  Object.assign(request, { rawBody: body });
}

const express: Framework<Context, void> = {
  consumedFix:
    "Mount the webhook route before express.json() and other parsers, or use " +
    'express.json({ verify: keepRawBody }) with keepRawBody from "hookstamp/express".',

  takeArrived: ([request], length) => takeBuffered(request, length),

  readBody([request], collector, timeoutMs) {
    // Only bytes count as `body`, from express.raw(): text there has been decoded.
    const parsed = Buffer.isBuffer(request.body) ? request.body : undefined;
    const kept = (request as { rawBody?: unknown }).rawBody ?? parsed;
    return readNodeBody(request, kept, collector, timeoutMs);
  },

  describe: ([{ method, originalUrl, url, headers }]) => ({
    method,
    target: originalUrl ?? url,
    headers,
    contentLength: headers["content-length"],
  }),

  params: ([request]) => request.params,

  origin([request]) {
    // Express 4 has no accessor for the host that keeps its port.
    const trusted = request.app.get("trust proxy fn")(request.socket.remoteAddress, 0);
    const forwarded = trusted ? request.get("x-forwarded-host")?.split(",")[0]?.trim() : undefined;
    const host = forwarded || request.headers.host;
    return host && `${request.protocol}://${host}`;
  },

  send: ([request, response], answer) => sendNodeAnswer(request, response, answer),

  open: (context, terms) => new ExpressExchange(context, terms),
};

class ExpressExchange extends NodeExchange {
  readonly #request: Request;

  constructor([request, response]: Context, terms: Terms) {
    super(response, terms);
    this.#request = request;
  }

  protected send(answer: Answer): void {
    sendNodeAnswer(this.#request, this.response, answer);
  }

  protected end(status: number): void {
    if (!this.response.headersSent) this.response.statusCode = status;
    this.response.end();
  }
}
