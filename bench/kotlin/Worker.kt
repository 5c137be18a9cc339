// Times the Kotlin calls and those of com.standardwebhooks. bench/mobile/run.py drives it.

package bench

import dev.hookstamp.ErrorCode
import dev.hookstamp.Webhook
import dev.hookstamp.WebhookRequest
import dev.hookstamp.WebhookVerificationException
import dev.hookstamp.lend
import dev.hookstamp.unixSeconds
import kotlinx.serialization.Serializable
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonObject
import java.io.File
import java.time.Instant
import kotlin.time.Duration.Companion.milliseconds
import kotlin.time.DurationUnit
import kotlin.time.TimeSource
import kotlin.time.measureTime
import com.standardwebhooks.Webhook as Peer
import com.standardwebhooks.exceptions.WebhookVerificationException as PeerException

@Serializable
private class Job(
    val operation: String,
    val scheme: String,
    val secrets: List<String>,
    val endpointId: String?,
    val url: String?,
    val otherHeaders: List<List<String>>,
    val headerCount: Int,
    val file: String,
)

/** The best of many short batches, some of which no other process interrupts. */
private fun microseconds(call: () -> Boolean): Double {
    val deadline = TimeSource.Monotonic.markNow() + 50.milliseconds
    var calls = 1
    var best = Double.POSITIVE_INFINITY
    while (deadline.hasNotPassedNow()) {
        val elapsed = measureTime { repeat(calls) { check(call()) { "a wrong result" } } }
        val microseconds = elapsed.toDouble(DurationUnit.MICROSECONDS)
        best = minOf(best, microseconds / calls)
        if (microseconds < 250) calls *= 2
    }
    return best
}

private class Calls(private val job: Job) {
    private val webhook = build(job.secrets)
    private val signer = build(job.secrets.takeLast(1))
    private val body = File(job.file).readBytes()
    private val text = String(body)
    private val forged = body.copyOfRange(1, body.size)
    private val time = Instant.now()
    private val signed = signer.signRequest(body, url = job.url)
    private val others = job.otherHeaders.take(job.headerCount - signed.headers.size)
    private val headers = signed.headers + others.map { (name, value) -> name to value }
    private val multimap = headers.mapValues { listOf(it.value) }
    private val lines = headers.toList()

    init {
        check(headers.size == job.headerCount)
    }

    fun ours(operation: String): Double = when (operation) {
        "verify" -> microseconds { verify(body).secretIndex == job.secrets.lastIndex }

        "unpacked" -> microseconds {
            val head = WebhookRequest(body, headers).head(webhook.wantedHeaders)
            body.lend { webhook.engine.verify(it, head, Instant.now().unixSeconds) }.secretIndex == 0
        }

        "json-check" -> microseconds { body.lend(webhook.engine::isPlainJson) }

        "text" -> microseconds { webhook.verifyDelivery(text, multimap).id != null }

        "multimap" -> microseconds { webhook.verifyDelivery(body, multimap).id != null }

        "lines" -> microseconds { webhook.verifyDelivery(WebhookRequest(body, lines)).id != null }

        "reject" -> microseconds {
            thrownBy<WebhookVerificationException> { verify(forged) }?.code == ErrorCode.SIGNATURE_MISMATCH
        }

        "event-type" -> microseconds { verify(body).eventType != null }

        "build" -> microseconds { build(job.secrets).verifyDelivery(body, headers).id != null }

        "sign" -> microseconds { signer.sign("msg_1", time, body).isNotEmpty() }

        "json" -> microseconds { verify(body).json() is JsonObject }

        else -> error("no operation called $operation")
    }

    /** The peer takes only text and a multimap, which are made before the clock starts. */
    fun peers(operation: String): Double {
        val peer = Peer(job.secrets.last())
        val forgedText = String(forged)
        return when (operation) {
            "verify", "text", "multimap", "lines" -> microseconds { accepts(peer) }
            "reject" -> microseconds { thrownBy<PeerException> { peer.verify(forgedText, multimap) } != null }
            "build" -> microseconds { accepts(Peer(job.secrets.last())) }
            "sign" -> microseconds { peer.sign("msg_1", time.epochSecond, text).isNotEmpty() }
            "json", "event-type" -> microseconds { accepts(peer) && Json.parseToJsonElement(text) is JsonObject }
            else -> error("no operation called $operation")
        }
    }

    private fun build(secrets: List<String>) = Webhook(secrets, job.scheme, endpointId = job.endpointId)

    private fun verify(body: ByteArray) = webhook.verifyDelivery(body, headers, signed.url)

    private fun accepts(peer: Peer) = thrownBy<PeerException> { peer.verify(text, multimap) } == null

    private inline fun <reified E : Exception> thrownBy(call: () -> Unit) = runCatching(call).exceptionOrNull() as E?
}

fun main() {
    for (line in generateSequence(::readlnOrNull)) {
        val job = Json.decodeFromString<Job>(line)
        val operation = job.operation.removePrefix("peer-")
        println(if (operation == job.operation) Calls(job).ours(operation) else Calls(job).peers(operation))
    }
}
