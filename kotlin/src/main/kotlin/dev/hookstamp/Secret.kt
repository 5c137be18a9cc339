package dev.hookstamp

import dev.hookstamp.ffi.KeyMaterial

/** A signing secret, public key or secret key, for giving a [Webhook] raw keys among others. */
class Secret private constructor(internal val material: KeyMaterial) {
    override fun toString(): String = "Secret(hidden)"

    companion object {
        /** The secret as its issuer shows it. Null, as from an unset variable, is `invalid_secret`. */
        @JvmStatic
        fun text(text: String?): Secret {
            if (!Charsets.UTF_8.newEncoder().canEncode(text.orEmpty())) {
                throw WebhookConfigException(ErrorCode.INVALID_SECRET, "the secret has an unpaired surrogate")
            }
            return Secret(KeyMaterial.Text(text.orEmpty()))
        }

        /** The key's own bytes, which are not decoded. */
        @JvmStatic
        fun raw(key: ByteArray): Secret = Secret(KeyMaterial.Raw(key))
    }
}
