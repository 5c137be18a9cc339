import { full, type Ticket } from "../backend/full.js";
import { addon, whyNoAddon } from "../backend/index.js";
import type { Addon } from "../backend/native.js";
import { batching } from "../batching.js";
import { WebhookConfigError } from "../errors.js";
import { asBytes, kindOf } from "../values.js";
import type { StoreKind } from "./route.js";

/** `new`: yours to handle. `done`: handled before. `busy`: being handled elsewhere. */
export type ClaimState = "new" | "done" | "busy";

/** A duplicate store of your own. Each method may be async, and must be atomic. */
export interface Store {
  /** Holds `key` for `token` until the lease lapses, unless it is done or another holds it. */
  claim(key: string, token: string, leaseMs: number): ClaimState | PromiseLike<ClaimState>;
  /** Records `key` as done for `retentionMs`, whoever holds it. */
  done(key: string, retentionMs: number): unknown;
  /** Drops the claim on `key`, only if `token` still holds it. */
  release(key: string, token: string): unknown;
  /** Drops any record of `key`. */
  forget(key: string): unknown;
}

/** A client or cluster from `ioredis` or `redis`. */
export interface RedisClient {
  eval(...args: never[]): Promise<unknown>;
}

/** The path of a SQLite file, a Redis client, or a store of your own. */
export type StoreOption = string | RedisClient | Store;

export type Step = keyof Store;

export interface Driver {
  /** Takes one step, and gives the reply as text. It fails by rejecting, never by throwing. */
  take(step: Step, ticket: Ticket): Promise<string>;
  /** Rejects if a step takes so long that the store counts as down. */
  inTime(taking: Promise<string>): Promise<string>;
}

const STEPS: readonly Step[] = ["claim", "done", "release", "forget"];

export function kindOfStore(store: StoreOption | undefined): StoreKind | undefined {
  if (store === undefined) return undefined;
  return typeof store === "string" ? "embedded" : "shared";
}

export function driverFor(store: StoreOption): Driver {
  if (typeof store === "string") return sqliteDriver(store);
  const has = (method: string) => typeof Object(store)[method] === "function";
  if (STEPS.every(has)) return customDriver(store as Store);
  // Every Redis client has `eval`, each with its own arguments, so these tell the two apart.
  if (has("defineCommand")) return redisDriver(store, (key, args) => [1, key, ...args]);
  if (has("evalSha")) return redisDriver(store, (key, args) => [{ keys: [key], arguments: args }]);
  throw new WebhookConfigError(
    "store must be the path of a SQLite file, an ioredis or node-redis client, " +
      `or an object with the methods ${STEPS.join(", ")}`,
  );
}

function customDriver(store: Store): Driver {
  return remoteDriver((step, ticket) => {
    const key = ticket.key();
    if (step === "claim") return store.claim(key, ticket.token(), ticket.leaseMs());
    if (step === "done") return store.done(key, ticket.retentionMs());
    return step === "release" ? store.release(key, ticket.token()) : store.forget(key);
  });
}

function redisDriver(client: object, arrange: (key: string, args: string[]) => unknown[]): Driver {
  return remoteDriver((step, ticket) => {
    const { script, key, args } = ticket.redisCall(step);
    return (client as RedisClient).eval(...([script, ...arrange(key, args)] as never[]));
  });
}

function remoteDriver(take: (step: Step, ticket: Ticket) => unknown): Driver {
  const seconds = full.limits().storeTimeoutSeconds;
  return {
    take: async (step, ticket) => replyText(await take(step, ticket)),
    inTime: (taking) => within(seconds, taking),
  };
}

/** A Redis client may be set to reply with bytes. */
function replyText(reply: unknown): string {
  if (typeof reply === "string") return reply;
  const bytes = asBytes(reply);
  return bytes === undefined ? kindOf(reply) : new TextDecoder().decode(bytes);
}

/** Clients queue their commands for as long as their server is down. */
export function within<Reply>(seconds: number, pending: Promise<Reply>): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new Error(`no reply within ${seconds} s`)),
      seconds * 1000,
    );
    pending.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}

function sqliteDriver(path: string): Driver {
  const store = withAddon(
    "the SQLite store",
    "give store a Redis client or a store of your own",
    ({ SqliteStore }) => new SqliteStore(path),
  );
  const take = batching((batch: [Step, Ticket][]) =>
    store.run(
      batch.map(([step]) => step),
      batch.map(([, ticket]) => ticket),
    ),
  );
  return {
    take: async (step, ticket) => (await take([step, ticket])) ?? "",
    // It keeps to the timeout by itself, and so never grants a claim that nobody waits for.
    inTime: (taking) => taking,
  };
}

/** Opens something that WebAssembly does not have. */
export function withAddon<Opened>(
  subject: string,
  remedy: string,
  open: (native: Addon) => Opened,
): Opened {
  if (addon === undefined) {
    const why = whyNoAddon === undefined ? "" : `, because ${whyNoAddon}`;
    throw new WebhookConfigError(
      `${subject} needs the native addon, and this is the WebAssembly build${why}: ${remedy}`,
    );
  }
  try {
    return open(addon);
  } catch (error) {
    throw new WebhookConfigError((error as Error).message);
  }
}
