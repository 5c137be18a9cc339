import { full } from "./backend/full.js";
import { call } from "./core.js";
import {
  checkOptions,
  needNumber,
  needText,
  optional,
  secondsOrNow,
  type Time,
  toSeconds,
} from "./values.js";

export interface Attempt {
  /** How many attempts have been made, this one included. */
  attempts: number;
  /** The answer's status, or `null` if there was no answer. */
  status: number | null;
  /** When the event was published or redelivered. */
  startedAt: Time;
  /** The answer's `Retry-After` header. */
  retryAfter?: string | number | null | undefined;
  /** When the attempt ended. The clock by default. */
  now?: Time | undefined;
}

/** `retryAt` is in Unix seconds, and `delay` in seconds from now. */
export type RetryDecision =
  | { decision: "retry"; retryAt: number; delay: number }
  | { decision: "delivered" | "give_up"; retryAt: null; delay: null };

/** A sender's retry ladder, for those who send from their own queue. It keeps no state. */
export class RetryPolicy {
  readonly scheme: string;
  /** The seconds between one attempt and the next. */
  readonly waits: readonly number[];

  constructor(scheme = "standard") {
    this.waits = Array.from(call(() => full.retryWaits(needText("the scheme", scheme))));
    this.scheme = scheme;
  }

  decide(attempt: Attempt): RetryDecision {
    checkOptions(attempt, ["attempts", "status", "startedAt", "retryAfter", "now"]);
    const { attempts, status, startedAt, retryAfter, now } = attempt ?? {};
    const header = typeof retryAfter === "number" ? String(retryAfter) : retryAfter;
    const decided = call(() =>
      full.retryDecision(
        this.scheme,
        needNumber("attempts", attempts),
        optional(needNumber, "status", status),
        optional(needText, "retryAfter", header),
        toSeconds("startedAt", startedAt),
        secondsOrNow("now", now),
      ),
    );
    return { ...decided } as RetryDecision;
  }
}
