// Checks what an adapter is given, as far as that is a matter of JavaScript's types.

import { WebhookConfigError } from "../errors.js";
import { checkOptions, kindOf } from "../values.js";
import type { Handler, Handling, Logger, ReceiveOptions } from "./options.js";
import { checkFunction } from "./route.js";

const OPTIONS = [
  ...["store", "database", "scope", "key", "events", "trustHeaders", "lease", "retention"],
  ...["source", "publicUrl", "verifyToken", "onVerificationToken", "bodyTimeout", "logger"],
];

export function checkedOptions<Event, Context extends unknown[]>(
  given: ReceiveOptions<Event, Context> | undefined,
): ReceiveOptions<Event, Context> {
  checkOptions(given, OPTIONS);
  const options = { ...given };
  const { bodyTimeout } = options;
  checkFunction("onVerificationToken", options.onVerificationToken);
  if (bodyTimeout !== undefined && !(typeof bodyTimeout === "number" && bodyTimeout > 0)) {
    throw new WebhookConfigError("bodyTimeout must be a positive number of seconds");
  }
  if (options.database !== undefined && options.store !== undefined) {
    throw new WebhookConfigError("database takes the place of store: pass one of them");
  }
  checkLogger(options.logger);
  return options;
}

/** Refuses the options that do not suit a route with an inbox, or one without. */
export function checkInboxOptions(hasInbox: boolean, options: ReceiveOptions<never, never>): void {
  if (!hasInbox && options.source !== undefined) {
    throw new WebhookConfigError("source names a route's events in an inbox, and there is none");
  }
  for (const name of ["store", "database", "lease", "retention"] as const) {
    if (!hasInbox || options[name] === undefined) continue;
    const fix = name === "store" ? "it skips repeats itself" : `pass ${name} to the Inbox`;
    throw new WebhookConfigError(`a route that saves into an inbox takes no ${name}: ${fix}`);
  }
}

export function checkLogger(logger: Logger | undefined): void {
  const logs = (level: keyof Logger) => typeof logger?.[level] === "function";
  if (logger !== undefined && !(logs("info") && logs("warn") && logs("error"))) {
    throw new WebhookConfigError("logger must have the methods info, warn and error");
  }
}

export function routes<Event, Context extends unknown[]>(
  handling: Handling<Event, Context>,
  events: readonly string[] | undefined,
): { events: typeof events; handlerAt: (index: number) => Handler<Event, Context> } {
  if (isHandler(handling)) return { events, handlerAt: () => handling as Handler<Event, Context> };
  const handlers: unknown[] = Array.isArray(handling) ? [] : Object.values(handling ?? {});
  if (handlers.length === 0 || !handlers.every(isHandler)) {
    throw new WebhookConfigError(
      "the second argument must be a function (not a generator), an object of them by event " +
        "type, or an Inbox",
    );
  }
  if (events !== undefined) {
    throw new WebhookConfigError("events goes with a single handler, not with handlers by type");
  }
  return {
    events: Object.keys(handling),
    handlerAt: (index) => handlers[index] as Handler<Event, Context>,
  };
}

/** Calling a generator runs none of it, so its event would be recorded without being handled. */
export function isHandler(value: unknown): boolean {
  return typeof value === "function" && !kindOf(value).endsWith("GeneratorFunction");
}
