export type VerificationErrorCode =
  | "missing_header"
  | "malformed_header"
  | "signature_mismatch"
  | "timestamp_too_old"
  | "timestamp_too_new"
  | "body_too_large";

export type ConfigErrorCode =
  "invalid_secret" | "unknown_scheme" | "invalid_argument" | "body_not_raw";

export type ErrorCode = VerificationErrorCode | ConfigErrorCode | "invalid_payload";

/** Every failure. `code` is stable; `message` names the cause and the fix, and is safe to log. */
export class WebhookError<Code extends string = ErrorCode> extends Error {
  readonly code: Code;

  constructor(message: string, code: Code) {
    super(message);
    this.code = code;
  }

  /** Keeps the message in JSON logs, which leave it out of a plain `Error`. */
  toJSON(): { name: string; message: string; code: Code } {
    return { ...this, name: this.name, message: this.message, code: this.code };
  }
}

/** The request is not authentic, or not fresh. */
export class WebhookVerificationError extends WebhookError<VerificationErrorCode> {
  /** For the two timestamp codes: how many seconds the timestamp is from the clock. */
  declare readonly skew?: number;

  constructor(message: string, code: VerificationErrorCode = "signature_mismatch", skew?: number) {
    super(message, code);
    if (skew !== undefined) this.skew = skew;
  }
}

/** The request is authentic, but its body is not JSON. */
export class WebhookPayloadError extends WebhookError<"invalid_payload"> {
  constructor(message: string) {
    super(message, "invalid_payload");
  }
}

/** The caller's mistake: a secret, a scheme, an argument or a body that was already parsed. */
export class WebhookConfigError extends WebhookError<ConfigErrorCode> {
  constructor(message: string, code: ConfigErrorCode = "invalid_argument") {
    super(message, code);
  }
}

// Spelled out because minifiers rename classes, and on the prototype so that stacks show it.
WebhookError.prototype.name = "WebhookError";
WebhookVerificationError.prototype.name = "WebhookVerificationError";
WebhookPayloadError.prototype.name = "WebhookPayloadError";
WebhookConfigError.prototype.name = "WebhookConfigError";
