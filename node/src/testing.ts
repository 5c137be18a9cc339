import { full } from "./backend/full.js";
import { call } from "./core.js";
import { toRecord } from "./headers.js";
import { checkOptions, mustBe, needText, optional, secondsOrNow, type Time } from "./values.js";
import { keyringOf, type Webhook } from "./webhook.js";

export interface SignedEventOptions {
  /** Merged, at every depth, into the event's `data`: for Slack its `event`, for GitHub the body. */
  data?: Record<string, unknown> | undefined;
  /** Merged, at every depth, into the event itself. */
  fields?: Record<string, unknown> | undefined;
  /** A fresh one by default, so that no store takes the event for a repeat. */
  id?: string | undefined;
  /** The clock by default. */
  timestamp?: Time | undefined;
  /** The URL that will be called, for schemes that sign it. */
  url?: string | undefined;
}

export interface SignedEvent {
  id: string;
  /** Text, because supertest's `send` would turn a `Buffer` into JSON. */
  body: string;
  /** Every header, the content type included. */
  headers: Record<string, string>;
  /** The URL to post to, if one was given. PandaDoc's has the signature in its query. */
  url: string | null;
}

/** Makes and signs a new event, with its type and id where `webhook`'s provider puts them. */
export function signedEvent(
  webhook: Webhook,
  type: string,
  options?: SignedEventOptions,
): SignedEvent {
  checkOptions(options, ["data", "fields", "id", "timestamp", "url"]);
  const keyring = keyringOf(webhook);
  if (keyring === undefined) throw mustBe("the first argument", "a Webhook");
  const { id, body, headers, url } = call(() =>
    full.sampleEvent(
      keyring.verifierIn(full),
      needText("the event type", type),
      optional(needText, "id", options?.id),
      JSON.stringify(options?.data),
      JSON.stringify(options?.fields),
      optional(needText, "url", options?.url),
      secondsOrNow("timestamp", options?.timestamp),
    ),
  );
  return { id, body, headers: toRecord(headers), url };
}

/** For a scheme's name, the types whose samples have the provider's whole documented shape. */
export function eventTypes(scheme: string): string[] {
  return full.sampleTypes(needText("the scheme", scheme));
}
