package cortado.runtime;

import cortado.annotation.Linked;

/** Tables about the objects that were built into the executable. Those objects never move. */
final class Image {
    /** Every static field that may refer to the heap, side by side. */
    @Linked static Address staticRoots;

    @Linked static int staticRootCount;

    /** The addresses of the objects that may refer to the heap, then zero. */
    @Linked static Address objectRoots;

    @Linked static int objectRootCount;

    /** The addresses of the interned strings, in the order of their signed hash codes. */
    @Linked static Address strings;

    @Linked static int stringCount;

    /** The addresses of the classes that can be found by name, in the order of their names' hash codes. */
    @Linked static Address classes;

    @Linked static int classCount;

    /** The addresses of the proxy classes, then zero. */
    @Linked static Address proxies;

    /** The bytes and the table of addresses that {@link Metadata} reads. */
    @Linked static Address metadata;

    @Linked static Address targets;

    /** The record of all resources. */
    @Linked static int resources;

    private Image() {}
}
