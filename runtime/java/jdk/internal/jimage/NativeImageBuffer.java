package jdk.internal.jimage;

import java.nio.ByteBuffer;

/** Only a JVM has a file of modules mapped already. */
final class NativeImageBuffer {
    private NativeImageBuffer() {}

    static ByteBuffer getNativeMap(String path) {
        return null;
    }
}
