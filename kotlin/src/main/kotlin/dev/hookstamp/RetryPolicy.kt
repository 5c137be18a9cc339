package dev.hookstamp

import dev.hookstamp.ffi.Ladder
import dev.hookstamp.ffi.Verdict
import java.time.Instant

/** What a sender does after an attempt. */
sealed interface RetryDecision {
    data object Delivered : RetryDecision

    data class Retry(val at: Instant) : RetryDecision

    data object GiveUp : RetryDecision
}

/**
 * A scheme's retry ladder, for sending from a queue of your own.
 *
 * @param scheme `standard`, `bona-fide` or `endorsed-sign`.
 */
class RetryPolicy(scheme: String = DEFAULT_SCHEME) {
    private val ladder = translated { Ladder(scheme) }

    /**
     * @param attempts The attempts made so far, this one included.
     * @param status The answer's HTTP status, or null if none came.
     * @param startedAt When the event was published.
     * @param retryAfter The answer's `Retry-After` header.
     * @param now When this attempt ended.
     */
    @JvmOverloads
    fun decide(
        attempts: Int,
        status: Int?,
        startedAt: Instant,
        retryAfter: String? = null,
        now: Instant = Instant.now(),
    ): RetryDecision {
        val verdict =
            translated {
                ladder.decide(
                    attempts = attempts.toLong(),
                    status = status?.toLong(),
                    retryAfter = retryAfter,
                    startedAt = startedAt.unixSeconds,
                    now = now.unixSeconds,
                )
            }
        return when (verdict) {
            Verdict.Delivered -> RetryDecision.Delivered
            is Verdict.Retry -> RetryDecision.Retry(Instant.ofEpochSecond(verdict.at))
            Verdict.GiveUp -> RetryDecision.GiveUp
        }
    }
}
