// Sends a request until it gets a lasting answer. `python/hookstamp/client/_transport.py` does the
// same. It needs only `fetch`, so a Worker that publishes carries no WebAssembly.

import { WebhookError } from "../errors.js";
import { checkOptions, describeError, mustBe } from "../values.js";
import { type Call, type Request, toRequest } from "./request.js";
import type { ApiErrorCode } from "./types.js";

const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];
const FIRST_WAIT_SECONDS = 0.25;
const LONGEST_WAIT_SECONDS = 10;

export interface ClientOptions {
  /** Seconds for each try: 30 by default. */
  timeout?: number | undefined;
  /** Tries after the first: 5 by default. */
  retries?: number | undefined;
}

/** The sender refused a request, or did not answer it. */
export class ApiError extends WebhookError<ApiErrorCode> {
  override name = "ApiError";
  /** Undefined if there was no answer. */
  status: number | undefined;
  /** With it, a POST that may or may not have arrived is safe to send again. */
  idempotencyKey: string | undefined;
}

type Outcome = { content: unknown } | { error: ApiError; retryAfter: number };

export class Transport {
  readonly #base: string;
  readonly #key: string;
  readonly #timeout: number;
  readonly #retries: number;

  constructor(url: string | URL, key: string, options?: ClientOptions) {
    checkOptions(options, ["timeout", "retries"]);
    const { timeout = 30, retries = 5 } = options ?? {};
    // Neither is quoted, since they may have been swapped.
    const parts = URL.parse(String(url));
    if (
      !parts ||
      !/^https?:$/.test(parts.protocol) ||
      parts.href !== parts.origin + parts.pathname
    ) {
      throw mustBe("url", "the sender's address, such as http://127.0.0.1:8710");
    }
    if (typeof key !== "string" || !/^[ -~]+$/.test(key.trim())) {
      throw mustBe("key", "an API key, from `hookstamp keys create`");
    }
    if (!(typeof timeout === "number" && timeout > 0 && timeout <= 86_400)) {
      throw mustBe("timeout", "seconds, above 0 and up to a day");
    }
    if (!Number.isInteger(retries) || retries < 0) {
      throw mustBe("retries", "a whole number, 0 or more");
    }
    this.#base = parts.href.replace(/\/+$/, "");
    this.#key = key.trim();
    this.#timeout = timeout;
    this.#retries = retries;
  }

  protected async call<Answer>(call: Call): Promise<Answer> {
    const request = toRequest(call);
    for (let retry = 0; ; retry++) {
      const outcome = await this.#try(request);
      if ("content" in outcome) return outcome.content as Answer;
      const { error, retryAfter } = outcome;
      const mayPass = error.status === undefined || PASSING_STATUSES.includes(error.status);
      if (!mayPass || retry >= this.#retries) throw error;
      const longest = Math.min(FIRST_WAIT_SECONDS * 2 ** retry, LONGEST_WAIT_SECONDS);
      const wait = Math.max((longest * (1 + Math.random())) / 2, retryAfter);
      await new Promise((wake) => setTimeout(wake, Math.min(wait, LONGEST_WAIT_SECONDS) * 1000));
    }
  }

  async #try(request: Request): Promise<Outcome> {
    try {
      const response = await fetch(this.#base + request.target, {
        method: request.method,
        headers: { ...request.headers, Authorization: `Bearer ${this.#key}` },
        body: request.body,
        redirect: "manual",
        signal: AbortSignal.timeout(Math.ceil(this.#timeout * 1000)),
      });
      return read(request, response, await response.text());
    } catch (cause) {
      const message = `the sender did not answer: ${describeError(Object(cause).cause ?? cause)}`;
      return { error: failure(request, undefined, "no_answer", message), retryAfter: 0 };
    }
  }
}

function read(request: Request, { ok, status, headers }: Response, text: string): Outcome {
  if (ok && request.target === "/metrics") return { content: text };
  if (status === 204 && request.method === "DELETE") return { content: null };
  const content = parse(text);
  if (ok && content !== undefined) return { content };
  const {
    code = "unexpected_answer",
    message = `the answer, a ${status}, is not the sender's: check the url and any proxy`,
  } = Object(Object(content).error);
  const retryAfter = Number(headers.get("retry-after")) || 0;
  return { error: failure(request, status, code, message), retryAfter };
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function failure(
  { idempotencyKey }: Request,
  status: number | undefined,
  code: ApiErrorCode,
  message: string,
): ApiError {
  return Object.assign(new ApiError(message, code), { status, idempotencyKey });
}
