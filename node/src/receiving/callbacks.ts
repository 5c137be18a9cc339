// A plain function that takes the response and returns without answering may be finished, or may
// answer from a callback. Nothing says which, so its route waits a while to see.

import type { Logger } from "./options.js";

const BRIEF_WAIT_MS = 1000;
/** Within the 10 seconds that senders commonly allow. */
const LONG_WAIT_MS = 8000;

const ADVICE =
  "a webhook handler took the response and gave no answer, so its sender was kept waiting: " +
  "answer through the response, or make the handler async, or drop that parameter";

interface Habits {
  hasCalledBack: boolean;
  hasBeenAdvised: boolean;
}

const habitsOf = new WeakMap<object, Habits>();

/** Whether a handler could be one that answers from a callback. */
export function takesResponse(handler: { length: number }): boolean {
  return handler.length >= 3;
}

/** How many timers, requests and sockets the process has open. */
export function countActiveWork(): number {
  return globalThis.process?.getActiveResourcesInfo?.().length ?? 0;
}

/**
 * Resolves when the handler has answered, or is taken to have finished. It rejects if a handler
 * that is known to answer from callbacks does not, since its work may then be unfinished.
 */
export async function awaitCallback(
  handler: object,
  hasStartedWork: boolean,
  answered: Promise<void>,
  logger: Logger,
): Promise<void> {
  const habits = habitsOf.get(handler) ?? { hasCalledBack: false, hasBeenAdvised: false };
  habitsOf.set(handler, habits);
  const waitMs = hasStartedWork || habits.hasCalledBack ? LONG_WAIT_MS : BRIEF_WAIT_MS;
  const outcome = Promise.withResolvers<boolean>();
  const timer = setTimeout(outcome.resolve, waitMs, false);
  void answered.then(() => {
    habits.hasCalledBack = true;
    clearTimeout(timer);
    outcome.resolve(true);
  });
  if (await outcome.promise) return;
  if (habits.hasCalledBack)
    throw new Error("the webhook handler's callback gave no answer in time");
  if (!habits.hasBeenAdvised) logger.warn(ADVICE);
  habits.hasBeenAdvised = true;
}
