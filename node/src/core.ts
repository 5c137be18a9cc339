// Gives the core's errors their classes.

import { core, type Failure } from "./backend/index.js";
import {
  type ConfigErrorCode,
  type VerificationErrorCode,
  WebhookConfigError,
  WebhookError,
  WebhookPayloadError,
  WebhookVerificationError,
} from "./errors.js";

/** Runs an operation of the core that can fail. */
export function call<Result>(operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    const { code } = Object(error);
    const isCores = !(error instanceof WebhookError) && core.errorClass(String(code));
    throw isCores ? toError(error as Failure) : error;
  }
}

export function toError({ code, message, skew }: Failure): WebhookError {
  switch (core.errorClass(code)) {
    case "verification":
      return new WebhookVerificationError(
        message,
        code as VerificationErrorCode,
        skew ?? undefined,
      );
    case "payload":
      return new WebhookPayloadError(message);
    default:
      return new WebhookConfigError(message, code as ConfigErrorCode);
  }
}

/** Frees a WebAssembly object at once, since some edge runtimes have no finalizers. */
export function free(value: object): void {
  (value as { free?(): void }).free?.();
}
