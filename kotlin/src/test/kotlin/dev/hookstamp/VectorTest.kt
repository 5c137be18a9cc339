package dev.hookstamp

import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.contentOrNull
import kotlinx.serialization.json.jsonArray
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.jsonPrimitive
import org.junit.jupiter.api.Assertions.assertAll
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.function.Executable
import java.io.File
import java.time.Duration
import java.time.Instant
import java.util.Base64

class VectorTest {
    @Test
    fun `every vector gives its result`() {
        listOfNotNull("../tests/vectors", System.getenv("HOOKSTAMP_EXTRA_VECTORS")).forEach(::runFolder)
    }

    private fun runFolder(folder: String) {
        val files = File(folder).listFiles { file -> file.extension == "json" && file.name != "schema.json" }
        val vectors = files.orEmpty().flatMap { Json.parseToJsonElement(it.readText()).jsonArray }
        assertTrue(vectors.isNotEmpty(), "no vectors in $folder")
        assertAll(vectors.map { fields -> Executable(Vector(fields.jsonObject)::run) })
        println("Ran ${vectors.size} vectors from $folder")
    }
}

private class Vector(private val fields: JsonObject) {
    private val name = text("name")

    fun run() {
        val expected = text("expect") ?: "ok"
        try {
            when (val kind = text("kind")) {
                null -> verify()
                "sign" -> sign()
                "challenge" -> answerChallenge()
                "diagnose" -> assertField("cause", webhook().diagnose(request(), time("now")).cause.value)
                "json" -> deliver(body()).json()
                "retry" -> decideRetry()
                else -> error("unknown kind of vector: $kind")
            }
            assertEquals(expected, "ok", name)
        } catch (error: WebhookException) {
            assertEquals(expected, error.code.value, "$name: ${error.message}")
        }
    }

    private fun verify() {
        val delivery = webhook().verifyDelivery(request(), time("now"))
        val actual =
            mapOf(
                "id" to delivery.id,
                "timestamp" to delivery.timestamp?.toString(),
                "secret_index" to delivery.secretIndex.toString(),
                "event_type" to delivery.eventType,
                "topic" to delivery.topic,
            )
        for ((field, expected) in fields["delivery"]?.jsonObject.orEmpty()) {
            assertEquals(expected.text, actual.getValue(field), "$name: $field")
        }
    }

    private fun sign() {
        val webhook = webhook()
        val signed = webhook.signRequest(body(), text("id"), time("timestamp"), text("url"), text("method"))
        if ("signed_headers" in fields) {
            val expected = pairs("signed_headers").associate { (header, value) -> header.lowercase() to value }
            assertEquals(expected, signed.headers.mapKeys { it.key.lowercase() }, name)
        }
        if ("signed_url" in fields) assertField("signed_url", signed.url)
        if (text("signature") != null) {
            assertField("signature", webhook.sign(text("id"), time("timestamp"), body(), text("url"), text("method")))
        }
    }

    private fun answerChallenge() {
        val (webhook, challenge) = webhook() to text("challenge")!!
        val response = webhook.endpointVerificationResponse(challenge)
        assertField("response", response)
        webhook.verifyEndpointVerificationResponse(challenge, response)
        assertFails(ErrorCode.SIGNATURE_MISMATCH) {
            webhook.verifyEndpointVerificationResponse(challenge, response.replace(",", ",A"))
        }
    }

    private fun decideRetry() {
        val decision =
            RetryPolicy(text("scheme")!!).decide(
                attempts = count("attempts")!!,
                status = count("status"),
                startedAt = time("started_at"),
                retryAfter = text("retry_after"),
                now = time("now"),
            )
        val expected =
            when (text("decision")) {
                "delivered" -> RetryDecision.Delivered
                "retry" -> RetryDecision.Retry(time("retry_at"))
                "give_up" -> RetryDecision.GiveUp
                else -> null
            }
        assertEquals(expected, decision, name)
    }

    private fun webhook() =
        Webhook(
            secrets = fields.getValue("secrets").jsonArray.map(::secret),
            scheme = text("scheme") ?: fields.getValue("scheme").toString(),
            tolerance = text("tolerance")?.let { Duration.ofMillis((it.toDouble() * 1000).toLong()) },
            maxBodyBytes = count("max_body_bytes"),
            endpointId = text("endpoint_id"),
        )

    private fun secret(secret: JsonElement) =
        if (secret is JsonObject) Secret.raw(decode(secret.getValue("base64").text!!)) else Secret.text(secret.text)

    private fun request() = WebhookRequest(body(), pairs("headers"), text("url"), text("method"))

    private fun body() = text("body_base64")?.let(::decode) ?: text("body")!!.toByteArray()

    private fun pairs(field: String) =
        fields.getValue(field).jsonArray.map { it.jsonArray[0].text!! to it.jsonArray[1].text!! }

    private fun time(field: String) = Instant.ofEpochSecond(text(field)!!.toBigDecimal().toLong())

    /** Kotlin's API takes these as `Int`, so a vector's larger figure stands for the largest. */
    private fun count(field: String) = text(field)?.toDouble()?.toInt()

    private fun text(field: String) = (fields[field] as? JsonPrimitive)?.contentOrNull

    private fun assertField(field: String, actual: String?) = assertEquals(text(field), actual, "$name: $field")

    private fun decode(base64: String) = Base64.getDecoder().decode(base64)

    private val JsonElement.text get() = jsonPrimitive.contentOrNull
}
