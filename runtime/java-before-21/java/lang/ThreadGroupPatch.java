package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;

@Patch
final class ThreadGroupPatch {
    /** Makes the root of all groups. */
    @Alias
    ThreadGroupPatch() {}
}
