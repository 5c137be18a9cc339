// The client of `hookstamp serve`, and its outbox.

export { Client, type PublishOptions } from "./client/client.js";
export { type EnqueueOptions, enqueue, outboxSchema } from "./client/outbox.js";
export { ApiError, type ClientOptions } from "./client/transport.js";
export type * from "./client/types.js";
