// A saved event, as an entry to look at and as a handler's delivery.

import { full, type InboxEntry } from "../backend/full.js";
import { parseBody } from "../body.js";
import { call, free } from "../core.js";
import { Delivery, type EventReader } from "../delivery.js";
import { headerRecord, type RequestHeaders } from "../headers.js";
import { INSPECT } from "../values.js";

export type EntryStatus = "waiting" | "running" | "done" | "dead" | "ignored";

/** @internal What the core says of an entry. */
export interface Facts {
  number: number;
  source: string;
  scope: string | null;
  id: string | null;
  topic: string | null;
  event_type: string | null;
  status: EntryStatus;
  attempts: number;
  error: string | null;
  received_at: number;
  due_at: number | null;
  scheme: string;
  timestamp: number | null;
  secret_index: number;
  headers: Record<string, string>;
  query: string;
  params: Record<string, unknown>;
}

/** An event in an inbox, as it was when it was read. Times are Unix seconds. */
export class Entry {
  /** Its place in the inbox's store, by which logs and `hookstamp inbox` name it. */
  readonly number: number;
  /** Pass it to `list` for the entries that follow this one. */
  readonly cursor: string;
  /** The provider's signed id for the event. */
  readonly id: string | null;
  readonly source: string;
  readonly scope: string | null;
  readonly topic: string | null;
  readonly status: EntryStatus;
  readonly attempts: number;
  /** Why it last failed. */
  readonly error: string | null;
  readonly receivedAt: number;
  /** When a waiting entry is due. */
  readonly dueAt: number | null;
  readonly headers: RequestHeaders;
  readonly query: string;
  readonly params: Record<string, unknown>;
  readonly body: Uint8Array;
  readonly #reader: EventReader;

  /** @internal */
  constructor(saved: InboxEntry) {
    const facts: Facts = JSON.parse(call(() => saved.facts()));
    this.number = facts.number;
    this.cursor = String(facts.number);
    this.id = facts.id;
    this.source = facts.source;
    this.scope = facts.scope;
    this.topic = facts.topic;
    this.status = facts.status;
    this.attempts = facts.attempts;
    this.error = facts.error;
    this.receivedAt = facts.received_at;
    this.dueAt = facts.due_at;
    this.headers = headerRecord(facts.headers);
    this.query = facts.query;
    this.params = facts.params;
    this.body = asBuffer(saved.takeBody());
    this.#reader = new StoredReader(facts);
    free(saved);
  }

  /** Parses the body, or its form's payload. */
  json<Parsed = unknown>(): Parsed {
    return parseBody(this.#reader, this.body, this.body) as Parsed;
  }

  /** @internal Logs show no content. */
  [INSPECT](): string {
    const { number, source, id, topic, status, attempts, error } = this;
    return `Entry ${JSON.stringify({ number, source, id, topic, status, attempts, error })}`;
  }
}

/** @internal */
export function deliveryOf(facts: Facts, bytes: Uint8Array, db: unknown): Delivery {
  const { id, timestamp, headers, scope, query, params } = facts;
  const verdict = { headerId: id, timestamp, secretIndex: facts.secret_index };
  const [attempt, receivedAt, body] = [facts.attempts, facts.received_at, asBuffer(bytes)];
  const surroundings = { headers, db, attempt, receivedAt, scope, query, params };
  return new Delivery(new StoredReader(facts), verdict, body, body, [], surroundings);
}

/** Express and Fastify give a handler a Buffer, and `toString()` should mean the same here. */
function asBuffer(bytes: Uint8Array): Uint8Array {
  return globalThis.Buffer?.from(bytes.buffer, bytes.byteOffset, bytes.length) ?? bytes;
}

class StoredReader implements EventReader {
  readonly hasBodyId = false;
  readonly #facts: Facts;

  constructor(facts: Facts) {
    this.#facts = facts;
  }

  id(): string | null {
    return this.#facts.id;
  }

  eventType(): string | null {
    return this.#facts.event_type;
  }

  topic(): string | null {
    return this.#facts.topic;
  }

  formPayload(body: Uint8Array): Uint8Array | undefined {
    return call(() => full.storedFormPayload(this.#facts.scheme, body)) ?? undefined;
  }
}
