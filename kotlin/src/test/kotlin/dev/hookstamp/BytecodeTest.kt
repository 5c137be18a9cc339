package dev.hookstamp

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import java.io.DataInputStream
import java.io.File
import java.util.jar.JarFile

private const val JAVA_8 = 52

/** R8 writes a jar of its own, so `make test-kotlin-minified` leaves this out. */
@Tag("jar")
class BytecodeTest {
    @Test
    fun `every class in the jar is Java 8 bytecode for Android`() {
        JarFile(File(Webhook::class.java.protectionDomain.codeSource.location.toURI())).use { jar ->
            val classes = jar.entries().asSequence().filter { it.name.endsWith(".class") }
            val versions = classes.map { majorVersion(DataInputStream(jar.getInputStream(it))) }
            assertEquals(setOf(JAVA_8), versions.toSet())
        }
    }

    /** It follows the magic number and the minor version. */
    private fun majorVersion(classFile: DataInputStream) = classFile.apply { skipNBytes(6) }.readUnsignedShort()
}
