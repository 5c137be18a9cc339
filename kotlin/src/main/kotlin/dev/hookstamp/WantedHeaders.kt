package dev.hookstamp

import dev.hookstamp.ffi.Engine
import dev.hookstamp.ffi.schemeNames
import java.util.concurrent.ConcurrentHashMap

/** The headers that the core reads under one scheme. No others are copied out of the heap. */
internal class WantedHeaders private constructor(names: List<String>) {
    private val buckets = Array(BUCKETS) { emptyArray<String>() }

    init {
        for (name in names) buckets[bucket(name)] += name
    }

    operator fun contains(name: String): Boolean =
        name.isNotEmpty() && buckets[bucket(name)].any { it == name || it.equals(name, ignoreCase = true) }

    /** A hash that ignores letter case and reads one character, so most names cost no comparison. */
    private fun bucket(name: String) = (name.length * 37 + name.last().code % 32).mod(BUCKETS)

    companion object {
        private const val BUCKETS = 256
        private val builtInNames = schemeNames().toSet()
        private val builtIn = ConcurrentHashMap<String, WantedHeaders>()

        /** A built-in scheme's are shared, for those who build a [Webhook] for each request. */
        fun of(scheme: String, engine: Engine): WantedHeaders {
            fun ask() = WantedHeaders(engine.wantedHeaders())
            return if (scheme in builtInNames) builtIn.getOrPut(scheme, ::ask) else ask()
        }
    }
}
