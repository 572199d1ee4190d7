package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;

@Patch
abstract class RecordPatch {
    /** A loaded record needs this to be exported. Without it, the loader leaves out the methods of records. */
    @Alias
    @Needs("records")
    protected RecordPatch() {}
}
