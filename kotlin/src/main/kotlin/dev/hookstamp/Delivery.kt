package dev.hookstamp

import dev.hookstamp.ffi.Accepted
import dev.hookstamp.ffi.Engine
import dev.hookstamp.ffi.escape
import kotlinx.serialization.DeserializationStrategy
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.serializer
import java.time.Instant

/** A request that was verified. Its body is parsed only when you ask. */
class Delivery internal constructor(
    /** The very array that was verified, not a copy. */
    val body: ByteArray,
    private val accepted: Accepted,
    private val engine: Engine,
) {
    /** The provider's id for the event, if it is signed: in a header, or in the body. */
    val id: String? by lazy(LazyThreadSafetyMode.PUBLICATION) {
        if (accepted.mayHaveIdInBody) body.lend { engine.eventId(it, accepted) } else accepted.headerId
    }

    /** The signed time in Unix seconds, if the scheme signs one. */
    val timestamp: Long? get() = accepted.timestamp

    /** Which of the secrets matched. */
    val secretIndex: Int get() = accepted.secretIndex

    /** [timestamp] as an instant. */
    val instant: Instant?
        get() = timestamp?.let { Instant.ofEpochSecond(minOf(it, Instant.MAX.epochSecond)) }

    /** The event's type, found without parsing the rest of the body. */
    val eventType: String? by lazy(LazyThreadSafetyMode.PUBLICATION) { body.lend(engine::eventType) }

    /**
     * The provider's full name for the event, such as `pull_request.opened`. For some schemes it
     * rests on a header that is not signed.
     */
    val topic: String? by lazy(LazyThreadSafetyMode.PUBLICATION) { body.lend { engine.topic(it, accepted) } }

    /**
     * The body as kotlinx.serialization reads it, or null if it is empty. Where the provider sends
     * its JSON in a form field, this, [decode] and [parse] read that field.
     */
    fun json(): JsonElement? = if (body.isEmpty()) null else parse(Json::parseToJsonElement)

    /** The body as a `@Serializable` type. By default, members that the type lacks are ignored. */
    inline fun <reified T> decode(format: Json = EVENT_FORMAT): T =
        decode(format.serializersModule.serializer<T>(), format)

    /** The body as what [deserializer] makes. */
    @JvmOverloads
    fun <T> decode(deserializer: DeserializationStrategy<T>, format: Json = EVENT_FORMAT): T =
        parse { format.decodeFromString(deserializer, it) }

    /** The body through a JSON library of your choice. Whatever it throws becomes `invalid_payload`. */
    fun <T> parse(parser: Parser<T>): T {
        val json = body.lend { if (engine.isPlainJson(it)) String(body) else engine.json(it) }
        try {
            return parser.parse(json)
        } catch (_: StackOverflowError) {
            throw WebhookPayloadException("the body is authentic JSON, but nested too deeply to parse")
        } catch (failure: Exception) {
            // Not kept as the cause, which loggers print: parsers quote the body in their messages.
            val reason = escape(failure.message.orEmpty().toByteArray())
            throw WebhookPayloadException("the body is authentic JSON, but not what was asked for: $reason")
        }
    }

    override fun toString(): String = "Delivery(${body.size} bytes, secretIndex=$secretIndex)"

    /** Turns JSON text into a value. */
    fun interface Parser<T> {
        @Throws(Exception::class)
        fun parse(json: String): T
    }
}

/** Senders add members to their events without notice, and that must not lose one. */
@PublishedApi
internal val EVENT_FORMAT: Json = Json { ignoreUnknownKeys = true }
