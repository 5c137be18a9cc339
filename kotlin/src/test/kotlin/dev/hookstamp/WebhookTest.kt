package dev.hookstamp

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.assertThrows
import java.net.http.HttpHeaders
import java.time.Duration
import java.time.Instant
import java.util.concurrent.Callable
import java.util.concurrent.Executors

class WebhookTest {
    private val webhook = Webhook(SECRET)
    private val headers = webhook.signHeaders(EVENT, id = "msg_1")

    @Test
    fun `takes each kind of header container`() {
        val multimap = headers.mapValues { listOf(it.value) }
        val signatures = listOf("v1,AAAA", headers.getValue("webhook-signature"))
        val requests =
            listOf(
                WebhookRequest(EVENT, headers.mapKeys { it.key.uppercase() }),
                WebhookRequest(EVENT, multimap + ("webhook-signature" to signatures)),
                WebhookRequest(EVENT, multimap + (null to listOf("HTTP/1.1 200 OK"))),
                WebhookRequest(EVENT, headers + ("content-encoding" to null) + ("content-length" to EVENT.size)),
                WebhookRequest(EVENT, headers.mapValues { arrayOf(it.value.toByteArray()) }),
                WebhookRequest(EVENT, HttpHeaders.of(multimap) { _, _ -> true }.map()),
                WebhookRequest(EVENT, headers.toList()),
                WebhookRequest(EVENT, multimap.entries),
            )
        for (request in requests) {
            assertEquals("msg_1", webhook.verifyDelivery(request).id)
            assertEquals(Diagnosis.Cause.VALID, webhook.diagnose(request).cause)
        }
    }

    @Test
    fun `a missing header names the scheme of the request`() {
        val signed = Webhook(SECRET, "stripe").signHeaders(EVENT)
        assertTrue("'stripe'" in assertFails(ErrorCode.MISSING_HEADER) { webhook.verify(EVENT, signed) }.message)
    }

    @Test
    fun `a topic keeps the header that it was verified with`() {
        val (github, body) = Webhook(SECRET, "github") to """{"action":"opened"}""".toByteArray()
        val sent = (github.signHeaders(body) + ("X-GitHub-Event" to "pull_request")).toMutableMap()
        val delivery = github.verifyDelivery(body, sent)
        sent["X-GitHub-Event"] = "issues"
        assertEquals("pull_request.opened", delivery.topic)
    }

    @Test
    fun `takes a text body as UTF-8`() {
        val text = """{"type":"署名完了"}"""
        assertEquals("署名完了", webhook.verifyDelivery(text, webhook.signHeaders(text.toByteArray())).eventType)
    }

    @Test
    fun `carries arguments and replies of every size`() {
        for (length in (300..1100) + (7600..8192)) {
            val text = "x".repeat(length)
            val body = """{"type":"$text"}""".toByteArray()
            val delivery = webhook.verifyDelivery(body, webhook.signHeaders(body, id = text))
            assertEquals(text to text, delivery.id to delivery.eventType)
        }
    }

    @Test
    fun `holds a large body to the limit`() {
        val body = ByteArray(1 shl 20)
        val signed = webhook.signHeaders(body)
        Webhook(SECRET, maxBodyBytes = body.size).verifyDelivery(body, signed)
        assertFails(ErrorCode.BODY_TOO_LARGE) { Webhook(SECRET, maxBodyBytes = body.size - 1).verify(body, signed) }
    }

    @Test
    fun `errors have a class and a skew`() {
        val signed = webhook.signHeaders(EVENT, timestamp = SIGNING_TIME)
        val late =
            assertThrows<WebhookVerificationException> {
                webhook.verify(EVENT, signed, now = SIGNING_TIME.plusSeconds(301))
            }
        assertEquals(ErrorCode.TIMESTAMP_TOO_OLD to Duration.ofSeconds(301), late.code to late.skew)
        val diagnosis = webhook.diagnose(EVENT, signed, now = SIGNING_TIME.minusSeconds(400))
        assertEquals(Duration.ofSeconds(-400), diagnosis.skew)
        assertThrows<WebhookConfigException> { Webhook(SECRET, scheme = "mailgun") }
        assertThrows<WebhookPayloadException> { deliver("{".toByteArray()).json() }
    }

    @Test
    fun `refuses bad arguments with its own errors`() {
        assertFails(ErrorCode.INVALID_SECRET) { Webhook(System.getenv("HOOKSTAMP_UNSET_VARIABLE")) }
        assertFails(ErrorCode.INVALID_SECRET) { Webhook.builder().build() }
        assertFails(ErrorCode.INVALID_SECRET) { Webhook("a long enough secret \ud800", "github") }
        assertFails(ErrorCode.INVALID_ARGUMENT) { Webhook(SECRET, maxBodyBytes = -1) }
        assertFails(ErrorCode.INVALID_ARGUMENT) { Webhook(SECRET, tolerance = Duration.ofMillis(-1)) }
        assertFails(ErrorCode.INVALID_ARGUMENT) { webhook.signHeaders(EVENT, timestamp = Instant.MAX) }
        assertFails(ErrorCode.INVALID_ARGUMENT) { webhook.verify(EVENT, headers + ("webhook-id" to Any())) }
        assertFails(ErrorCode.INVALID_ARGUMENT) { webhook.endpointVerificationResponse("\ud800") }
        assertFails(ErrorCode.SIGNATURE_MISMATCH) { webhook.verifyEndpointVerificationResponse("a", null) }
    }

    @Test
    fun `the builder passes on each option`() {
        val key = ByteArray(32) { 7 }
        val built =
            Webhook.builder().secret(SECRET).rawKey(key).scheme("bona-fide")
                .tolerance(Duration.ofHours(1)).maxBodyBytes(EVENT.size).build()
        val signed = Webhook(listOf(Secret.raw(key))).signHeaders(EVENT, timestamp = SIGNING_TIME)
        assertEquals("bona-fide", built.scheme)
        assertEquals(1, built.verifyDelivery(EVENT, signed, now = SIGNING_TIME.plusSeconds(3600)).secretIndex)
        assertFails(ErrorCode.BODY_TOO_LARGE) { built.verify(EVENT + 32, signed) }
    }

    @Test
    fun `a described scheme works as a custom one`() {
        assertTrue("stripe" in Webhook.schemes())
        val custom = Webhook(SECRET, Webhook.describeScheme("stripe"))
        val signed = Webhook(SECRET, "stripe").signHeaders(EVENT)
        assertEquals("envelope.completed", custom.verifyDelivery(EVENT, signed).eventType)
    }

    @Test
    fun `printing shows no secret`() {
        val keys = WebhookAsymmetric.generateKeyPair()
        assertFalse(keys.secretKey.drop(5) in "$keys ${Secret.text(keys.secretKey)} ${Webhook(keys.secretKey)}")
    }

    @Test
    fun `a delivery outlives its webhook`() {
        val delivery = deliver(EVENT)
        System.gc()
        assertEquals("envelope.completed", delivery.eventType)
    }

    @Test
    fun `threads share one webhook`() {
        val pool = Executors.newFixedThreadPool(8)
        try {
            val tasks =
                List(8) { thread -> Callable { repeat(500) { round -> signAndVerify("msg_${thread}_$round") } } }
            pool.invokeAll(tasks).forEach { it.get() }
        } finally {
            pool.shutdown()
        }
    }

    private fun signAndVerify(id: String) {
        val signed = webhook.signHeaders(EVENT, id)
        assertEquals(id, webhook.verifyDelivery(EVENT, signed).id)
        assertFails(ErrorCode.SIGNATURE_MISMATCH) { webhook.verifyDelivery("{}", signed) }
    }
}
