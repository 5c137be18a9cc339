import { core } from "./backend/index.js";
import { call } from "./core.js";

export interface KeyPair {
  /** `whsk_…`, for the sender alone. */
  secretKey: string;
  /** `whpk_…`, for its receivers. */
  publicKey: string;
}

/** A new `whsec_` secret. */
export function generateSecret(): string {
  return call(core.generateSecret);
}

/** A new Ed25519 key pair. */
export function generateKeyPair(): KeyPair {
  const { secretKey, publicKey } = call(core.generateKeyPair);
  return { secretKey, publicKey };
}

/** A new value for the `webhook-challenge` header. */
export function generateChallenge(): string {
  return call(core.generateChallenge);
}
