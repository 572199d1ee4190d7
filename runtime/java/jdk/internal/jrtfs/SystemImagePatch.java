package jdk.internal.jrtfs;

import cortado.annotation.Patch;

/** The JDK's initialiser looks for the modules of the running JVM. */
@Patch(replacesInitializer = true)
final class SystemImagePatch {}
