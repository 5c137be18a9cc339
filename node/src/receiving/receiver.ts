// The steps of receiving that every adapter shares. The core makes each decision.

import { type Answer, full, type Next, type Receiver as Route } from "../backend/full.js";
import { call, free } from "../core.js";
import { Delivery } from "../delivery.js";
import { WebhookConfigError } from "../errors.js";
import { isThenable, needText, optional } from "../values.js";
import { keyringOf } from "../webhook.js";
import { Collector } from "./collector.js";
import type { Framework } from "./framework.js";
import { Life, writeLog } from "./life.js";
import type { Handler, Handling, Logger, ReceiveOptions, WebhookSource } from "./options.js";
import { openRoute } from "./route.js";
import { checkedOptions, routes } from "./setup.js";
import { type Driver, driverFor, kindOfStore } from "./stores.js";

/** Timers fire at once when asked to wait for longer than this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class Receiver<Event, Context extends unknown[], Outcome> {
  readonly logger: Logger;
  readonly #framework: Framework<Context, Outcome>;
  readonly #source: WebhookSource<Context>;
  readonly #handlerAt: (index: number) => Handler<Event, Context>;
  readonly #options: ReceiveOptions<Event, Context>;
  readonly #route: Route;
  readonly #driver: Driver | undefined;
  readonly #bodyTimeoutMs: number;
  readonly #freeBodyBytes: number;

  constructor(
    framework: Framework<Context, Outcome>,
    source: WebhookSource<Context>,
    handling: Handling<Event, Context>,
    options: ReceiveOptions<Event, Context> | undefined,
  ) {
    this.#options = checkedOptions(options);
    const { store, logger, bodyTimeout } = this.#options;
    const keyring = keyringOf(source);
    if (keyring === undefined && typeof source !== "function") {
      throw new WebhookConfigError("the first argument must be a Webhook, or a function to one");
    }
    const { events, handlerAt } = routes(handling, this.#options.events);
    this.logger = logger ?? console;
    this.#framework = framework;
    this.#source = source;
    this.#handlerAt = handlerAt;
    this.#route = openRoute(keyring, kindOfStore(store), { ...this.#options, events });
    this.#driver = store === undefined ? undefined : driverFor(store);
    const { bodyTimeoutSeconds, freeBodyBytes } = full.limits();
    this.#bodyTimeoutMs = Math.min((bodyTimeout ?? bodyTimeoutSeconds) * 1000, LONGEST_TIMER_MS);
    this.#freeBodyBytes = freeBodyBytes;
  }

  /** Answers one request. It rejects with the handler's error, or with a mistake in the set-up. */
  async receive(context: Context): Promise<Outcome> {
    const [source, framework, route] = [this.#source, this.#framework, this.#route];
    const keyring = keyringOf(typeof source === "function" ? await source(...context) : source);
    if (keyring === undefined) return this.#refuse(context, route.refuseTenant(now()));

    const verifier = keyring.verifierIn(full);
    const { method, target, headers, contentLength } = framework.describe(context);
    const origin = keyring.scheme.needsUrl ? framework.origin(context) : undefined;
    const lines = keyring.scheme.filter.wanted(headers, true);
    const length = contentLength ? Number(contentLength) : undefined;
    const early = call(() => route.admit(verifier, method, target, origin, lines, length, now()));
    if (early) return this.#refuse(context, early);

    const collector = new Collector(verifier, keyring.maxBodyBytes, this.#freeBodyBytes);
    const body = await framework.readBody(context, collector, this.#bodyTimeoutMs);
    if (typeof body === "string") {
      return this.#refuse(context, route.refuseBody(verifier, body, framework.consumedFix, now()));
    }

    const job = call(() => route.receive(verifier, method, target, origin, lines, body, now()));
    const { answer, verdict, handler: index, wantsFinalStatus } = job.takeDecision();
    if (verdict === null) {
      free(job);
      return this.#refuse(context, answer as Answer);
    }

    const delivery = new Delivery<Event>(keyring, verdict, body, body, lines, { headers });
    const handler = this.#handlerAt(index);
    const { logger } = this;
    const life = new Life(job, this.#driver, logger);
    const terms = { life, handler, logger, wantsFinalStatus, isTransaction: false };
    const exchange = framework.open(context, terms);
    let next: Next;
    try {
      const { scope, key } = this.#options;
      const ownScope = typeof scope === "function" ? await scope(...context) : scope;
      const ownKey = key === undefined ? undefined : await key(delivery);
      next = await life.start(
        optional(needText, "what the scope function returns", ownScope),
        optional(needText, "what the key function returns", ownKey),
      );
      if (next.answer === null) {
        const status = exchange.handle(() => handler(delivery, ...context), true);
        next = await life.returned(isThenable(status) ? await status : status);
      }
    } catch (error) {
      exchange.abandon();
      await life.failed();
      return exchange.fail(error);
    }
    return exchange.finish(next.answer);
  }

  async #refuse(context: Context, answer: Answer): Promise<Outcome> {
    const { verificationToken } = answer;
    if (verificationToken !== null) await this.#options.onVerificationToken?.(verificationToken);
    writeLog(this.logger, answer.log);
    return this.#framework.send(context, answer);
  }
}

function now(): number {
  return Date.now() / 1000;
}
