package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import java.io.BufferedOutputStream;

@Patch
final class ProcessImpl$ProcessPipeOutputStreamPatch extends BufferedOutputStream {
    @Alias
    ProcessImpl$ProcessPipeOutputStreamPatch(int pipe) {
        super(null);
    }

    @Alias
    native void processExited();
}
