import type { Readable } from "node:stream";
import type { FastifyPluginAsync, FastifyReply, FastifyRequest } from "fastify";
import type { Answer } from "./backend/full.js";
import type { Framework, Terms } from "./receiving/framework.js";
import { NodeExchange } from "./receiving/node-exchange.js";
import {
  interruptsUpload,
  readNodeBody,
  sendNodeAnswer,
  takeBuffered,
} from "./receiving/node-http.js";
import type { Handling, ReceiveOptions, WebhookSource } from "./receiving/options.js";
import { Receiver } from "./receiving/receiver.js";
import { kindOf } from "./values.js";

type Context = [request: FastifyRequest, reply: FastifyReply];

export type FastifyOptions<Event = unknown> = ReceiveOptions<Event, Context>;

/**
 * A plugin that is one webhook route: `app.register(webhook(...), { prefix: "/hooks/acme" })`.
 * Being a plugin lets it own the raw body while the rest of the app keeps its parsers.
 */
export function webhook<Event = unknown>(
  source: WebhookSource<Context>,
  handler: Handling<Event, Context>,
  options?: FastifyOptions<Event>,
): FastifyPluginAsync {
  const receiver = new Receiver(fastify, source, handler, options);
  return async (app) => {
    app.removeAllContentTypeParsers();
    app.addContentTypeParser("*", (_request, stream, done) => done(null, stream));
    app.route({
      // Some providers check a URL with GET or HEAD.
      method: ["HEAD", "GET", "POST"],
      url: "/",
      exposeHeadRoute: false,
      handler(request, reply) {
        receiver.receive([request, reply]).catch((error: unknown) => {
          // Fastify would send anything but an Error as a payload.
          const failure =
            error instanceof Error
              ? error
              : new Error("the webhook handler failed", { cause: error });
          if (reply.sent) request.log.error({ err: failure }, "the webhook handler failed");
          else reply.send(failure);
        });
      },
    });
  };
}

const fastify: Framework<Context, void> = {
  consumedFix: "Keep hooks that read or replace the request's body off the webhook's route.",

  takeArrived: ([{ body, raw }], length) => (body === raw ? takeBuffered(raw, length) : undefined),

  readBody([request], collector, timeoutMs) {
    // The parser above gives the stream, as any preParsing hook left it.
    const parsed = request.body as Readable | undefined;
    const stream = typeof parsed?.on === "function" ? parsed : request.raw;
    const kept = (request as { rawBody?: unknown }).rawBody;
    return readNodeBody(stream, kept, collector, timeoutMs);
  },

  describe: ([{ method, originalUrl, headers }]) => ({
    method,
    target: originalUrl,
    headers,
    contentLength: headers["content-length"],
  }),

  params: ([request]) => request.params,

  origin: ([{ protocol, host }]) => (host ? `${protocol}://${host}` : undefined),

  send: ([, reply], answer) => sendAnswer(reply, answer),

  open: ([, reply], terms) => new FastifyExchange(reply, terms),
};

function sendAnswer(reply: FastifyReply, answer: Answer): void {
  const { raw } = reply.request;
  if (interruptsUpload(raw, answer)) {
    sendNodeAnswer(raw, reply.hijack().raw, answer);
    return;
  }
  for (const { name, value } of answer.headers) reply.header(name, value);
  // HTTP/2 has no such header.
  if (raw.httpVersionMajor > 1) reply.removeHeader("connection");
  // Fastify adds a charset to the content type of a string.
  reply.code(answer.status).send(answer.body ? Buffer.from(answer.body) : undefined);
}

/** Hooks may stand between `reply.send` and Node, so a handler's answer is noted as it is made. */
class FastifyExchange extends NodeExchange {
  readonly #reply: FastifyReply;
  #sentStatus: number | undefined;
  /** In a transaction, the handler's answer, which no hook may see before the commit. */
  #sendHeld: (() => void) | undefined;

  constructor(reply: FastifyReply, terms: Terms) {
    super(reply.raw, terms);
    this.#reply = reply;
    const send = reply.send.bind(reply);
    reply.send = (payload?: unknown) => {
      const status = statusOf(reply, payload);
      // A callback that comes too late can still fail.
      if (reply.sent) terms.life.sentLate(status);
      this.noteAnswer(reply.sent);
      if (!this.isHandlers) return send(payload);
      // Fastify's error handling sends again, in place of an error or of an answer that a hook failed.
      if (this.#sentStatus !== undefined) return terms.isTransaction ? reply : send(payload);
      this.#sentStatus = status;
      if (!terms.isTransaction) return send(payload);
      const { statusCode } = reply;
      this.#sendHeld = () => reply.code(statusCode).send(payload);
      // Awaiting a reply waits for it to leave, which waits for the handler.
      Reflect.set(reply, "then", undefined);
      return reply;
    };
  }

  protected override get answeredStatus(): number | undefined {
    return this.#sentStatus ?? super.answeredStatus;
  }

  protected override get hasAnswered(): boolean {
    return this.#sentStatus !== undefined || this.#reply.sent || super.hasAnswered;
  }

  /** A reply is a thenable that waits for its own sending. */
  protected override isPending(result: unknown): boolean {
    return result !== this.#reply && super.isPending(result);
  }

  override finish(answer: Answer | null): void {
    super.finish(answer);
    if (answer === null) this.#sendHeld?.();
  }

  override abandon(): void {
    if (this.#sendHeld !== undefined) this.#reply.code(200).removeHeader("content-type");
    super.abandon();
  }

  protected send(answer: Answer): void {
    // A reply that the handler hijacked takes nothing more from Fastify.
    if (this.#reply.sent) sendNodeAnswer(this.#reply.request.raw, this.response, answer);
    else sendAnswer(this.#reply, answer);
  }

  protected end(status: number): void {
    this.#reply.code(status).send();
  }
}

function statusOf(reply: FastifyReply, payload: unknown): number {
  if (payload instanceof Error) return 500;
  return kindOf(payload) === "Response" ? (payload as Response).status : reply.statusCode;
}
