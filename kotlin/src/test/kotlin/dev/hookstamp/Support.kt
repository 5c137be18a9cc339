package dev.hookstamp

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.assertThrows
import java.time.Instant
import java.util.Base64

val SECRET = "whsec_" + Base64.getEncoder().encodeToString("a key for these tests, 32 bytes.".toByteArray())
val EVENT = """{"type":"envelope.completed","data":{"pages":3}}""".toByteArray()
val SIGNING_TIME: Instant = Instant.ofEpochSecond(1_790_140_891)

fun assertFails(code: ErrorCode, call: () -> Unit): WebhookException =
    assertThrows<WebhookException> { call() }.also { assertEquals(code, it.code, it.message) }

/** A verified delivery of [body]. */
fun deliver(body: ByteArray, scheme: String = "standard"): Delivery =
    Webhook(SECRET, scheme).run { verifyDelivery(body, signHeaders(body)) }
