import { addon } from "./backend/index.js";

export {
  WebhookAsymmetric,
  type WebhookAsymmetricOptions,
  WebhookAsymmetricSigner,
} from "./asymmetric.js";
export type { Body } from "./body.js";
export { type CustomDatabase, type DatabaseOption, databaseSchema } from "./database/index.js";
export { Delivery } from "./delivery.js";
export { describeScheme } from "./describe.js";
export {
  type ConfigErrorCode,
  type ErrorCode,
  type VerificationErrorCode,
  WebhookConfigError,
  WebhookError,
  WebhookPayloadError,
  WebhookVerificationError,
} from "./errors.js";
export type * from "./events.js";
export { generateChallenge, generateKeyPair, generateSecret, type KeyPair } from "./generate.js";
export type { HeaderSource, RequestHeaders, WebhookUnbrandedRequiredHeaders } from "./headers.js";
export { Entry, type EntryStatus } from "./inbox/entry.js";
export { GiveUp, type InboxHandler } from "./inbox/handling.js";
export { type EntryFilter, Inbox, type InboxOptions, type ListOptions } from "./inbox/inbox.js";
export { type Claim, Receipts, type ReceiptsOptions } from "./receipts.js";
export type { Handler, Handlers, Logger, ReceiveOptions } from "./receiving/options.js";
export type { ClaimState, RedisClient, Store, StoreOption } from "./receiving/stores.js";
export { type Attempt, type RetryDecision, RetryPolicy } from "./retry.js";
export { type SchemeDescription, schemes } from "./schemes.js";
export type { Bytes, Time } from "./values.js";
export {
  type DeliveryOptions,
  type Diagnosis,
  type Secret,
  type SignedRequest,
  type SignOptions,
  type TargetOptions,
  type VerifyOptions,
  Webhook,
  type WebhookOptions,
} from "./webhook.js";

/** Which build of the core is in use. */
export const backend: "native" | "wasm" = addon === undefined ? "wasm" : "native";
