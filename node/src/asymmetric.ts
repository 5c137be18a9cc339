import { core } from "./backend/index.js";
import { type Body, bodyBytes } from "./body.js";
import { call } from "./core.js";
import { WebhookConfigError } from "./errors.js";
import { type Bytes, checkOptions, needBytes, needText, type Time, toSeconds } from "./values.js";
import { Webhook, type WebhookOptions } from "./webhook.js";

export type WebhookAsymmetricOptions = Pick<WebhookOptions, "tolerance" | "maxBodyBytes">;

/** Verifies `v2a` signatures: Ed25519, bound to one endpoint. */
export class WebhookAsymmetric extends Webhook {
  /** Take `endpointId` from your settings, never from the request. The newest key goes first. */
  constructor(
    endpointId: string,
    publicKeys: readonly string[],
    options?: WebhookAsymmetricOptions,
  ) {
    checkOptions(options, ["tolerance", "maxBodyBytes"]);
    // With no endpoint id a `Webhook` would take `v1a`, which is bound to no endpoint.
    super(onlyPublicKeys(publicKeys), { ...options, endpointId: endpointId ?? "" });
  }

  /** The 32 bytes for a KMS to sign with plain Ed25519. */
  static signedContentHash(
    endpointId: string,
    msgId: string,
    timestamp: Time,
    body: Body,
  ): Uint8Array {
    return call(() => core.signedContentHash(...signedParts(endpointId, msgId, timestamp, body)));
  }

  /** A KMS's 64-byte signature as an entry for `webhook-signature`. */
  static formatSignature(signature: Bytes): string {
    return call(() => core.formatSignature(needBytes("the signature", signature)));
  }

  /** A raw or DER (SubjectPublicKeyInfo) Ed25519 key as `whpk_…`. */
  static formatPublicKey(publicKey: Bytes): string {
    return call(() => core.formatPublicKey(needBytes("the public key", publicKey)));
  }
}

/** Makes `v2a` signatures for any number of endpoints with one `whsk_` key. */
export class WebhookAsymmetricSigner {
  readonly #secretKey: string;
  readonly #publicKey: string;

  constructor(secretKey: string) {
    if (typeof secretKey !== "string") {
      throw new WebhookConfigError("the secret key must be a whsk_ string", "invalid_secret");
    }
    this.#publicKey = call(() => core.publicKey(secretKey));
    this.#secretKey = secretKey;
  }

  /** The value of the `webhook-signature` header. */
  sign(endpointId: string, msgId: string, timestamp: Time, body: Body): string {
    const parts = signedParts(endpointId, msgId, timestamp, body);
    return call(() => core.signAsymmetric(this.#secretKey, ...parts));
  }

  /** The `whpk_` key to give to receivers. */
  publicKey(): string {
    return this.#publicKey;
  }
}

function signedParts(endpointId: string, msgId: string, timestamp: Time, body: Body) {
  return [
    needText("endpointId", endpointId),
    needText("the id", msgId),
    toSeconds("the timestamp", timestamp),
    bodyBytes(body),
  ] as const;
}

/** Without its prefix a public key would pass for an HMAC secret, which anyone could sign with. */
function onlyPublicKeys(keys: readonly string[]): readonly string[] {
  const isPublic = (key: unknown) => typeof key === "string" && key.trim().startsWith("whpk_");
  if (Array.isArray(keys) && keys.every(isPublic)) return keys;
  throw new WebhookConfigError("publicKeys must be an array of whpk_ keys", "invalid_secret");
}
