package dev.hookstamp

import dev.hookstamp.ffi.publicKeyOf
import dev.hookstamp.ffi.signForEndpoint
import java.time.Instant
import dev.hookstamp.ffi.formatPublicKey as formatPublicKeyInCore
import dev.hookstamp.ffi.formatSignature as formatSignatureInCore
import dev.hookstamp.ffi.generateKeyPair as generateKeyPairInCore
import dev.hookstamp.ffi.signedContentHash as hashInCore

/**
 * An Ed25519 key pair. Either half is a secret for [Webhook]: one signs, and both verify.
 *
 * @property secretKey The `whsk_` key, which stays with the sender.
 * @property publicKey The `whpk_` key, which is safe to put in an app.
 */
class KeyPair internal constructor(val secretKey: String, val publicKey: String) {
    override fun toString(): String = "KeyPair(publicKey=$publicKey)"
}

/** Keys for `v2a` signatures, and the steps of signing with a key that stays in a KMS. */
object WebhookAsymmetric {
    @JvmStatic
    fun generateKeyPair(): KeyPair = translated { generateKeyPairInCore() }.run { KeyPair(secretKey, publicKey) }

    /** The `whpk_` key that belongs to a `whsk_` key. */
    @JvmStatic
    fun publicKey(secretKey: String): String = translated { publicKeyOf(secretKey) }

    /** One `v2a` signature, for a sender whose `whsk_` key serves many endpoints. */
    @JvmStatic
    fun sign(secretKey: String, endpointId: String, id: String, timestamp: Instant, body: ByteArray): String =
        translated { signForEndpoint(secretKey, endpointId, id, timestamp.unixSeconds, body) }

    /** The 32 bytes for the KMS to sign, as a plain Ed25519 message. */
    @JvmStatic
    fun signedContentHash(endpointId: String, id: String, timestamp: Instant, body: ByteArray): ByteArray =
        translated { hashInCore(endpointId, id, timestamp.unixSeconds, body) }

    /** The `webhook-signature` entry for the 64 bytes that the KMS returned. */
    @JvmStatic
    fun formatSignature(signature: ByteArray): String = translated { formatSignatureInCore(signature) }

    /** The `whpk_` form of the KMS's public key. */
    @JvmStatic
    fun formatPublicKey(key: ByteArray): String = translated { formatPublicKeyInCore(key) }
}
