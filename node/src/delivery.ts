import type { Verdict } from "./backend/index.js";
import { type Body, parseBody } from "./body.js";
import { WebhookConfigError } from "./errors.js";
import {
  type HeaderSource,
  headerRecord,
  type RawHeaders,
  type RequestHeaders,
} from "./headers.js";
import { INSPECT } from "./values.js";

export interface DeliveryFacts {
  id: string | null;
  timestamp: number | null;
  secretIndex: number;
  eventType: string | null;
  topic: string | null;
}

/** @internal Finds the parts of one scheme's events. */
export interface EventReader {
  readonly hasBodyId: boolean;
  id(body: Uint8Array, headerId: string | null): string | null;
  eventType(body: Uint8Array): string | null;
  topic(body: Uint8Array, lines: RawHeaders): string | null;
  /** The JSON, if that is a form's field and not the whole body. */
  formPayload(body: Uint8Array): Uint8Array | undefined;
}

/** @internal What a receiver or an inbox adds to a delivery. */
export interface Surroundings {
  headers?: HeaderSource;
  db?: unknown;
  attempt?: number;
  receivedAt?: number;
  scope?: string | null;
  query?: string;
  params?: Record<string, unknown>;
}

/** @internal What a delivery's duplicate key is made from, besides its body. */
export let keyPartsOf: (value: object) => [headerId: string | null, RawHeaders] | undefined;

/** An own property, so that `structuredClone` keeps it. */
let idFromBody: PropertyDescriptor;

/** A request that is authentic and fresh. Nothing in its body is parsed until you ask. */
// biome-ignore lint/suspicious/noExplicitAny: only the user knows their database's client.
export class Delivery<Event = unknown, Db = any> {
  /** The provider's id for the event, if it is signed: from a header, or from the body. */
  declare readonly id: string | null;
  /** The signed time in Unix seconds, if the scheme has one. */
  declare readonly timestamp: number | null;
  /** Which of the secrets matched, counting from 0. */
  declare readonly secretIndex: number;
  /** The signed bytes: the caller's own memory, unless other threads share that. */
  declare readonly body: Uint8Array;

  readonly #reader: EventReader;
  readonly #headerId: string | null;
  readonly #original: Body;
  readonly #lines: RawHeaders;
  readonly #surroundings: Surroundings | undefined;
  #id: string | null | undefined;
  #eventType: string | null | undefined;
  #topic: string | null | undefined;
  #headers: RequestHeaders | undefined;

  static {
    idFromBody = {
      enumerable: true,
      get(this: Delivery) {
        if (this.#id === undefined) this.#id = this.#reader.id(this.body, this.#headerId);
        return this.#id;
      },
    };
    keyPartsOf = (value) => (#lines in value ? [value.#headerId, value.#lines] : undefined);
  }

  /** @internal `original` is the body as the caller gave it, and `lines` the wanted headers. */
  constructor(
    reader: EventReader,
    verdict: Omit<Verdict, "failure">,
    body: Uint8Array,
    original: Body,
    lines: RawHeaders,
    surroundings?: Surroundings,
  ) {
    if (reader.hasBodyId) Object.defineProperty(this, "id", idFromBody);
    else this.id = verdict.headerId;
    this.timestamp = verdict.timestamp;
    this.secretIndex = verdict.secretIndex;
    this.body = body;
    this.#reader = reader;
    this.#headerId = verdict.headerId;
    this.#original = original;
    this.#lines = lines;
    this.#surroundings = surroundings;
  }

  /** The event's type in the signed body, from a scan that stops there. */
  get eventType(): string | null {
    if (this.#eventType === undefined) this.#eventType = this.#reader.eventType(this.body);
    return this.#eventType;
  }

  /** The provider's full name for the event. For some schemes it rests on an unsigned header. */
  get topic(): string | null {
    if (this.#topic === undefined) this.#topic = this.#reader.topic(this.body, this.#lines);
    return this.#topic;
  }

  /** In an adapter or an inbox, the request's headers, which are not signed. Otherwise none. */
  get headers(): RequestHeaders {
    this.#headers ??= headerRecord(this.#surroundings?.headers ?? {});
    return this.#headers;
  }

  /** With `database`, the transaction that commits with the record of this event. Without, it throws. */
  get db(): Db {
    const db = this.#surroundings?.db;
    if (db !== undefined) return db as Db;
    throw new WebhookConfigError(
      "delivery.db needs the database option: pass it to webhook(...), or to new Inbox(...) for " +
        "an inbox's handlers",
    );
  }

  /** In an inbox, which run of the handler this is, counting from 1. */
  get attempt(): number | null {
    return this.#surroundings?.attempt ?? null;
  }

  /** In an inbox, when the event was saved, in Unix seconds. */
  get receivedAt(): number | null {
    return this.#surroundings?.receivedAt ?? null;
  }

  /** In an inbox, the scope that its route gave the event. */
  get scope(): string | null {
    return this.#surroundings?.scope ?? null;
  }

  /** In an inbox, the request's query string. */
  get query(): string | null {
    return this.#surroundings?.query ?? null;
  }

  /** In an inbox, the parameters of the route that saved the event. */
  get params(): Record<string, unknown> | null {
    return this.#surroundings?.params ?? null;
  }

  /**
   * The event's JSON, parsed anew: the body, or the form field in which the provider sends it.
   * Throws `WebhookPayloadError` if it is not JSON.
   */
  json<Parsed = Event>(): Parsed {
    return parseBody(this.#reader, this.body, this.#original) as Parsed;
  }

  /** Everything that is the event's own, so that a delivery put on a JSON queue loses nothing. */
  toJSON(): DeliveryFacts & { bodyBase64: string } {
    return { ...this.#facts(), bodyBase64: this.body.toBase64() };
  }

  /** @internal Logs show the body's size, not its content. */
  [INSPECT](): string {
    return `Delivery ${JSON.stringify({ ...this.#facts(), bodyBytes: this.body.length })}`;
  }

  #facts(): DeliveryFacts {
    const { id, timestamp, secretIndex, eventType, topic } = this;
    return { id, timestamp, secretIndex, eventType, topic };
  }
}
