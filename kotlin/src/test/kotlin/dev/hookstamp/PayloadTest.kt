package dev.hookstamp

import kotlinx.serialization.Serializable
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Assertions.assertNull
import org.junit.jupiter.api.Test

class PayloadTest {
    @Serializable
    data class Event(val type: String)

    @Test
    fun `decodes after a BOM and ignores new members`() {
        assertEquals(Event("envelope.completed"), deliver("\uFEFF".toByteArray() + EVENT).decode<Event>())
    }

    @Test
    fun `reads the form field of a provider that sends one`() {
        val form = "payload=%7B%22type%22%3A%22a+%26+%E7%BD%B2%22%7D".toByteArray()
        for (scheme in listOf("slack", "github")) {
            assertEquals(Event("a & 署"), deliver(form, scheme).decode<Event>())
            assertEquals("""{"type":"a & 署"}""", deliver(form, scheme).json().toString())
            assertFails(ErrorCode.INVALID_PAYLOAD) { deliver("payload=%5Bword%5D".toByteArray(), scheme).json() }
        }
        assertFails(ErrorCode.INVALID_PAYLOAD) { deliver(form, "stripe").json() }
    }

    @Test
    fun `an empty body has no JSON`() {
        assertNull(deliver(ByteArray(0)).json())
        assertFails(ErrorCode.INVALID_PAYLOAD) { deliver(ByteArray(0)).decode<Event>() }
    }

    @Test
    fun `a wrong shape gives a message that is safe to log`() {
        val error = assertFails(ErrorCode.INVALID_PAYLOAD) { deliver("{\"type\":\n[]}".toByteArray()).decode<Event>() }
        assertFalse('\n' in error.message)
        assertNull(error.cause)
    }

    @Test
    fun `refuses what only kotlinx calls JSON`() {
        for (body in listOf("[word]", "[NaN]", "[01]", "\"\u0001\"")) {
            assertFails(ErrorCode.INVALID_PAYLOAD) { deliver(body.toByteArray()).json() }
        }
    }

    @Test
    fun `nesting too deep for the stack is a payload error`() {
        val body = "[".repeat(1_000_000) + "]".repeat(1_000_000)
        assertFails(ErrorCode.INVALID_PAYLOAD) { deliver(body.toByteArray()).json() }
    }
}
