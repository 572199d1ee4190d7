package java.lang;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Heap;
import cortado.runtime.Platform;
import cortado.runtime.jni.Libraries;

@Patch
final class RuntimePatch {
    @Replace
    public void exit(int status) {
        Shutdown.exit(status);
    }

    @Replace
    public void halt(int status) {
        Shutdown.halt(status);
    }

    @Replace
    public void load(String path) {
        Libraries.load(path);
    }

    @Replace
    public void loadLibrary(String name) {
        Libraries.loadByName(name);
    }

    @Replace
    public void gc() {
        Heap.collect();
    }

    @Replace
    public long maxMemory() {
        return Heap.capacity();
    }

    @Replace
    public long totalMemory() {
        return Heap.committed();
    }

    @Replace
    public long freeMemory() {
        return Heap.committed() - Heap.used();
    }

    @Replace
    public int availableProcessors() {
        return Platform.processorCount();
    }

    /** No object is ever finalised, so none is waiting for it. */
    @Replace
    public void runFinalization() {}

    @Replace
    public void addShutdownHook(Thread hook) {
        ApplicationShutdownHooks.add(hook);
        Shutdown.watchSignals();
    }
}
