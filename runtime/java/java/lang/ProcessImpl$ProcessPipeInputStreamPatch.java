package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import java.io.BufferedInputStream;

@Patch
final class ProcessImpl$ProcessPipeInputStreamPatch extends BufferedInputStream {
    @Alias
    ProcessImpl$ProcessPipeInputStreamPatch(int pipe) {
        super(null);
    }

    /** Takes what is left in the pipe, and closes it. */
    @Alias
    native void processExited();
}
