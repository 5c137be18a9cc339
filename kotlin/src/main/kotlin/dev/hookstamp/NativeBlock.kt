package dev.hookstamp

import com.sun.jna.Native
import com.sun.jna.Pointer
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.util.concurrent.atomic.AtomicReferenceArray

/**
 * Memory that the garbage collector cannot move, lent for one call. uniffi borrows no other kind.
 *
 * Small blocks are pooled, rather than kept by each thread, of which there may be a million
 * virtual ones. Large ones are freed at once, which `ByteBuffer.allocateDirect` cannot do.
 */
internal class NativeBlock private constructor(size: Int) {
    val address: Long = Native.malloc(size.toLong())

    init {
        if (address == 0L) throw OutOfMemoryError("cannot allocate $size bytes of native memory")
    }

    val bytes: ByteBuffer = Pointer(address).getByteBuffer(0, size.toLong()).order(ByteOrder.BIG_ENDIAN)

    /** Ends the loan. The block must not be used afterwards. */
    fun release() {
        bytes.clear()
        if (bytes.capacity() > POOLED_BYTES || !pool.compareAndSet(slot(), null, this)) Native.free(address)
    }

    companion object {
        private const val POOLED_BYTES = 16 * 1024
        private const val SLOTS = 64
        private val pool = AtomicReferenceArray<NativeBlock?>(SLOTS)

        /** A block of at least [size] bytes. */
        fun borrow(size: Int): NativeBlock =
            if (size > POOLED_BYTES) NativeBlock(size) else pool.getAndSet(slot(), null) ?: NativeBlock(POOLED_BYTES)

        private fun slot() = System.identityHashCode(Thread.currentThread()).mod(SLOTS)
    }
}

/** Runs a generated function on a copy of these bytes that Rust can borrow. */
internal inline fun <T> ByteArray.lend(call: (ByteBuffer) -> T): T {
    val block = NativeBlock.borrow(size)
    try {
        block.bytes.put(this).flip()
        return translated { call(block.bytes) }
    } finally {
        block.release()
    }
}
