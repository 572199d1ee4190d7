package jdk.internal.vm;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

/** The JDK lists every pool of threads, by weak references, only for the JVM's thread dumps. */
@Patch
final class ThreadContainersPatch {
    @Replace
    public static Object registerContainer(ThreadContainer container) {
        return container;
    }

    @Replace
    public static void deregisterContainer(Object key) {}
}
