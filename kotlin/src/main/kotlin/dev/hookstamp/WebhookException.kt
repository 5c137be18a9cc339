package dev.hookstamp

import dev.hookstamp.ffi.ErrorClass
import dev.hookstamp.ffi.Failure
import dev.hookstamp.ffi.Fault
import java.time.Duration
import dev.hookstamp.ffi.ErrorCode as CoreCode

/** A stable name for a failure, the same in every language. */
enum class ErrorCode {
    MISSING_HEADER,
    MALFORMED_HEADER,
    SIGNATURE_MISMATCH,
    TIMESTAMP_TOO_OLD,
    TIMESTAMP_TOO_NEW,
    BODY_TOO_LARGE,
    INVALID_PAYLOAD,
    INVALID_SECRET,
    UNKNOWN_SCHEME,
    INVALID_ARGUMENT,
    BODY_NOT_RAW,
    ;

    /** The code as the other languages spell it, such as `signature_mismatch`. */
    val value: String = name.lowercase()
}

/** Every failure that Hookstamp throws. Its message names the cause, and never holds a secret. */
sealed class WebhookException(val code: ErrorCode, override val message: String) : RuntimeException(message)

/** The request is not authentic or not fresh. */
class WebhookVerificationException internal constructor(
    code: ErrorCode,
    message: String,
    /** For the two timestamp codes, the clock minus the signed timestamp. */
    val skew: Duration?,
) : WebhookException(code, message)

/** The request is authentic, but its body cannot be read. */
class WebhookPayloadException internal constructor(message: String) :
    WebhookException(ErrorCode.INVALID_PAYLOAD, message)

/** The caller made a mistake. */
class WebhookConfigException internal constructor(code: ErrorCode, message: String) :
    WebhookException(code, message)

internal fun CoreCode.toPublic(): ErrorCode =
    when (this) {
        CoreCode.MISSING_HEADER -> ErrorCode.MISSING_HEADER
        CoreCode.MALFORMED_HEADER -> ErrorCode.MALFORMED_HEADER
        CoreCode.SIGNATURE_MISMATCH -> ErrorCode.SIGNATURE_MISMATCH
        CoreCode.TIMESTAMP_TOO_OLD -> ErrorCode.TIMESTAMP_TOO_OLD
        CoreCode.TIMESTAMP_TOO_NEW -> ErrorCode.TIMESTAMP_TOO_NEW
        CoreCode.BODY_TOO_LARGE -> ErrorCode.BODY_TOO_LARGE
        CoreCode.INVALID_PAYLOAD -> ErrorCode.INVALID_PAYLOAD
        CoreCode.INVALID_SECRET -> ErrorCode.INVALID_SECRET
        CoreCode.UNKNOWN_SCHEME -> ErrorCode.UNKNOWN_SCHEME
        CoreCode.INVALID_ARGUMENT -> ErrorCode.INVALID_ARGUMENT
        CoreCode.BODY_NOT_RAW -> ErrorCode.BODY_NOT_RAW
    }

internal fun Fault.toException(): WebhookException =
    when (kind) {
        ErrorClass.VERIFICATION -> WebhookVerificationException(
            code.toPublic(),
            message,
            skew?.let(Duration::ofSeconds),
        )

        ErrorClass.PAYLOAD -> WebhookPayloadException(message)

        ErrorClass.CONFIG -> WebhookConfigException(code.toPublic(), message)
    }

/** Runs a generated function, and turns its failure into ours. */
internal inline fun <T> translated(call: () -> T): T =
    try {
        call()
    } catch (failure: Failure.Raised) {
        throw failure.fault.toException()
    } catch (_: CharacterCodingException) {
        throw WebhookConfigException(ErrorCode.INVALID_ARGUMENT, "a text argument has an unpaired surrogate")
    }
