import { full, type Receiver } from "../backend/full.js";
import { call } from "../core.js";
import type { Delivery } from "../delivery.js";
import { WebhookConfigError } from "../errors.js";
import type { Keyring } from "../keyring.js";
import { needBoolean, needNumber, needText, optional } from "../values.js";

export interface RecordOptions<Event> {
  /** What identifies an event, in place of the scheme's own duplicate key. */
  key?: ((delivery: Delivery<Event>) => string | PromiseLike<string>) | undefined;
  /** Seconds after which an unfinished claim lapses. 2 minutes by default. */
  lease?: number | undefined;
  /** Seconds for which a handled event is remembered. At least 7 days by default. */
  retention?: number | undefined;
}

interface Settings extends RecordOptions<never> {
  scope?: unknown;
  events?: readonly string[] | undefined;
  trustHeaders?: boolean | undefined;
  publicUrl?: string | undefined;
  verifyToken?: string | undefined;
}

export type StoreKind = "embedded" | "shared" | "sqlite" | "postgresql" | "inbox";

/** @internal Has the core check and keep one route's settings. With no keyring, each tenant has its own. */
export function openRoute(
  keyring: Keyring | undefined,
  store: StoreKind | undefined,
  settings: Settings,
): Receiver {
  const { scope, key, events } = settings;
  checkFunction("key", key);
  if (scope !== undefined && typeof scope !== "function") checkScopeText(scope);
  if (events !== undefined && !Array.isArray(events)) {
    throw new WebhookConfigError('events must be an array of patterns, such as ["envelope.*"]');
  }
  return call(() => {
    const route = new full.Receiver(
      store,
      scope !== undefined,
      key !== undefined,
      keyring === undefined,
      events && Array.from(events, (pattern) => needText("each of events", pattern)),
      optional(needBoolean, "trustHeaders", settings.trustHeaders),
      optional(needNumber, "lease", settings.lease),
      optional(needNumber, "retention", settings.retention),
      optional(needText, "publicUrl", settings.publicUrl),
      optional(needText, "verifyToken", settings.verifyToken),
    );
    if (keyring !== undefined) route.check(keyring.verifierIn(full));
    return route;
  });
}

export function checkFunction(name: string, value: unknown): void {
  if (value !== undefined && typeof value !== "function") {
    throw new WebhookConfigError(`${name} must be a function`);
  }
}

export function checkScopeText(scope: unknown): void {
  if (typeof scope !== "string" || scope.trim() === "") {
    throw new WebhookConfigError("scope must be a string that is not empty");
  }
}
