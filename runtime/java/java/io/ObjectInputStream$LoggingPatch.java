package java.io;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;

@Patch
final class ObjectInputStream$LoggingPatch {
    @Redirect("java.lang.System.getLogger")
    private static System.Logger silentLogger(String name) {
        return new ObjectInputFilter$ConfigPatch.Silent(name);
    }
}
