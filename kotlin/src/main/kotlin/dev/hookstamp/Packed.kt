package dev.hookstamp

import dev.hookstamp.ffi.Accepted
import dev.hookstamp.ffi.Engine
import dev.hookstamp.ffi.FfiConverterByteArray
import dev.hookstamp.ffi.FfiConverterOptionalString
import dev.hookstamp.ffi.FfiConverterSequenceTypeHeaderLine
import dev.hookstamp.ffi.FfiConverterTypeHead
import dev.hookstamp.ffi.FfiConverterTypeReply
import dev.hookstamp.ffi.Head
import dev.hookstamp.ffi.Reply
import dev.hookstamp.ffi.verifyPacked

/** The block's size, the engine's address, the time and the body's length. */
private const val FIXED_BYTES = Int.SIZE_BYTES + Long.SIZE_BYTES + Double.SIZE_BYTES + Int.SIZE_BYTES

/** [Engine.verify] with less work for JNA. `bindings/uniffi/src/packed.rs` has the layout and the reason. */
internal class Packed(private val engine: Engine) {
    private val engineAddress = engine.address()

    fun verify(body: ByteArray, head: Head, now: Double): Accepted {
        val headBytes = FfiConverterTypeHead.allocationSize(head).toLong()
        val block = NativeBlock.borrow(Math.toIntExact(FIXED_BYTES + headBytes + body.size))
        try {
            val bytes = block.bytes
            bytes.putInt(bytes.capacity()).putLong(engineAddress).putDouble(now)
            FfiConverterOptionalString.write(head.url, bytes)
            FfiConverterOptionalString.write(head.method, bytes)
            FfiConverterByteArray.write(body, bytes)
            FfiConverterSequenceTypeHeaderLine.write(head.headers, bytes)
            if (verifyPacked(block.address)) {
                bytes.rewind()
                return when (val reply = FfiConverterTypeReply.read(bytes)) {
                    is Reply.Passed -> reply.accepted
                    is Reply.Failed -> throw reply.fault.toException()
                }
            }
        } finally {
            // The engine must outlive the call. Android 8 has no `Reference.reachabilityFence`.
            engine.reachabilityFenceWorkaround = !engine.reachabilityFenceWorkaround
            block.release()
        }
        return body.lend { engine.verify(it, head, now) }
    }
}
