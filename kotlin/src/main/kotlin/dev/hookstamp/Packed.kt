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

/** As [Engine.verify], with less work for JNA. `bindings/uniffi/src/packed.rs` has the layout. */
internal fun Engine.verifyInOneBlock(body: ByteArray, head: Head, now: Double): Accepted {
    val size = Int.SIZE_BYTES + Double.SIZE_BYTES + Int.SIZE_BYTES + FfiConverterTypeHead.allocationSize(head).toInt()
    val block = NativeBlock.borrow(Math.addExact(size, body.size))
    try {
        val bytes = block.bytes
        bytes.putInt(bytes.capacity()).putDouble(now)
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
        block.release()
    }
    return body.lend { verify(it, head, now) }
}
