package dev.hookstamp

import dev.hookstamp.ffi.Head
import dev.hookstamp.ffi.HeaderLine
import dev.hookstamp.ffi.headerCut

private val HEADER_CUT = headerCut()

/**
 * A request as it arrived. Header names may be in any case.
 *
 * Only the schemes that sign them need the URL and the method. The URL is text, because it must be
 * exactly what the sender signed.
 */
class WebhookRequest private constructor(
    internal val body: ByteArray,
    private val url: String?,
    private val method: String?,
    private val headers: Iterable<Any?>,
) {
    /** Takes a map or a multimap: each value is a `String`, a `ByteArray`, or a list or array of those. */
    @JvmOverloads
    constructor(body: ByteArray, headers: Map<out String?, *>, url: String? = null, method: String? = null) :
        this(body, url, method, headers.entries)

    /** Takes a pair for each header line, which is what OkHttp's `Headers` holds. */
    @JvmOverloads
    constructor(body: ByteArray, headers: Iterable<Pair<String, String>>, url: String? = null, method: String? = null) :
        this(body, url, method, headers)

    /** Takes map entries, which is what `entries()` gives in Ktor and Netty. */
    @JvmOverloads
    constructor(
        body: ByteArray,
        headers: Collection<Map.Entry<String, *>>,
        url: String? = null,
        method: String? = null,
    ) : this(body, url, method, headers)

    /** Diagnosis [keepsAll] the headers, since a proxy's can show how it changed the URL. */
    internal fun head(wanted: WantedHeaders, keepsAll: Boolean = false): Head {
        val lines = ArrayList<HeaderLine>()
        for (header in headers) {
            val name = if (header is Pair<*, *>) header.first else (header as Map.Entry<*, *>).key
            // HttpURLConnection files the status line under a null name.
            val text = name?.toString() ?: continue
            val isWanted = text in wanted
            if (!isWanted && !keepsAll) continue
            val value = if (header is Pair<*, *>) header.second else (header as Map.Entry<*, *>).value
            lines.addHeader(text.toByteArray(), value, isWanted)
        }
        return Head(lines, url, method)
    }
}

private fun MutableList<HeaderLine>.addHeader(name: ByteArray, value: Any?, isWanted: Boolean) {
    when (value) {
        null -> return

        is CharSequence -> add(HeaderLine(name, value.take(HEADER_CUT).toString().toByteArray()))

        is ByteArray -> add(HeaderLine(name, value.copyOf(minOf(value.size, HEADER_CUT))))

        is Iterable<*> -> value.forEach { addHeader(name, it, isWanted) }

        is Array<*> -> value.forEach { addHeader(name, it, isWanted) }

        else -> if (isWanted) {
            throw WebhookConfigException(
                ErrorCode.INVALID_ARGUMENT,
                "a header's value is a ${value.javaClass.name}: pass each as the text that arrived",
            )
        }
    }
}
