// The types that every adapter shares. `Context` is the arguments that its framework supplies.

import type { DatabaseOption } from "../database/index.js";
import type { Delivery } from "../delivery.js";
import type { Inbox } from "../inbox/inbox.js";
import type { Webhook } from "../webhook.js";
import type { RecordOptions } from "./route.js";
import type { StoreOption } from "./stores.js";

type Awaitable<Value> = Value | PromiseLike<Value>;

/** A `Webhook`, or a function that finds the tenant's. Finding none rejects the request. */
export type WebhookSource<Context extends unknown[]> =
  Webhook | ((...context: Context) => Awaitable<Webhook | null | undefined>);

/** The event is handled once this returns, or its promise resolves. Throw to have it retried. */
export type Handler<Event, Context extends unknown[]> = (
  delivery: Delivery<Event>,
  ...context: Context
) => unknown;

type TypeOf<Event> = Event extends { type: infer Type extends string }
  ? Type
  : Event extends { event: infer Type extends string }
    ? Type
    : never;

/** Handlers by topic or event type, `prefix.*` or `*`. The most specific one runs. */
export type Handlers<Event, Context extends unknown[]> = [TypeOf<Event>] extends [never]
  ? Record<string, Handler<Event, Context>>
  : {
      [Type in TypeOf<Event>]?: Handler<Extract<Event, { type: Type } | { event: Type }>, Context>;
    } & { [pattern: `${string}*`]: Handler<Event, Context> };

export type Handling<Event, Context extends unknown[]> =
  Handler<Event, Context> | Handlers<Event, Context> | Inbox;

export interface Logger {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

export interface ReceiveOptions<Event, Context extends unknown[]> extends RecordOptions<Event> {
  /** Where handled events are recorded. Without one, repeats reach the handler. */
  store?: StoreOption | undefined;
  /** In place of `store`: the handler's writes to `delivery.db` commit with the event's record. */
  database?: DatabaseOption | undefined;
  /** With an inbox, the name by which its handlers ask for these events. The scheme's by default. */
  source?: string | undefined;
  /** The name of this receiver's records. The scheme and the request's path by default. */
  scope?: string | ((...context: Context) => Awaitable<string>) | undefined;
  /** The event types that a single handler wants: exact, `prefix.*` or `*`. */
  events?: readonly string[] | undefined;
  /** Lets patterns match a topic that rests on an unsigned header, as GitHub's does. */
  trustHeaders?: boolean | undefined;
  /** The URL that the sender was given, for schemes that sign it. */
  publicUrl?: string | undefined;
  /** The token that Meta's handshake must present. */
  verifyToken?: string | undefined;
  /** Receives the secret that Notion's handshake hands over. Nothing authenticates it. */
  onVerificationToken?: ((token: string) => unknown) | undefined;
  /** Seconds that a body may take to arrive. 10 by default. */
  bodyTimeout?: number | undefined;
  /** `console` by default. */
  logger?: Logger | undefined;
}
