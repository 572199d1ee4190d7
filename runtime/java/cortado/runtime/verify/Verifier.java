package cortado.runtime.verify;

import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Member;
import cortado.runtime.classfile.Versions;

/**
 * Checks that a class can be derived from its supertypes, and has type-safe code (JVMS 4.9, 4.10, 5.3.5).
 * Its rules are those of the build-time verifier in {@code classfile/src/verify}, and tests hold the two together.
 *
 * <p>A class that is past a limit on time or memory gets a plain {@link LinkageError}. What the {@link Hierarchy}
 * throws is passed on.
 */
public final class Verifier {
    private Verifier() {}

    /** Makes both checks. */
    public static void verify(ClassFile file, Hierarchy hierarchy) {
        checkSupertypes(file, hierarchy);
        checkCode(file, hierarchy);
    }

    /**
     * Makes the checks that a JVM makes when it loads a class.
     *
     * @throws IncompatibleClassChangeError if a supertype is of the wrong kind, or forbids the class or an override
     * @throws IllegalAccessError if a supertype is hidden from it
     * @throws ClassCircularityError if it is its own supertype
     */
    public static void checkSupertypes(ClassFile file, Hierarchy hierarchy) {
        new Lineage(file, hierarchy).check();
    }

    /**
     * Makes the checks that a JVM makes when it links a class, which must have passed {@link #checkSupertypes}.
     *
     * @throws VerifyError if the code is ill-formed or ill-typed
     * @throws ClassFormatError if a stack map is malformed
     */
    public static void checkCode(ClassFile file, Hierarchy hierarchy) {
        Lineage lineage = new Lineage(file, hierarchy);
        try {
            checkMethods(file, lineage, file.major >= Versions.JAVA_6);
        } catch (VerifyError error) {
            // The first version with stack maps may have wrong ones (JVMS 4.10).
            if (file.major != Versions.JAVA_6) {
                throw error;
            }
            checkMethods(file, lineage, false);
        }
        file.pool.trim();
    }

    private static void checkMethods(ClassFile file, Lineage lineage, boolean hasStackMaps) {
        for (Member method : file.methods) {
            if (method.code != null) {
                Cursor code = new Cursor(file, method);
                try {
                    checkMethod(code, lineage, hasStackMaps);
                } catch (OutOfMemoryError exhausted) {
                    throw new LinkageError(code.explain("too large to verify in this heap"));
                }
            }
        }
    }

    private static void checkMethod(Cursor code, Lineage lineage, boolean hasStackMaps) {
        Constraints constraints = new Constraints(code, hasStackMaps);
        constraints.check();
        Types types = new Types(code, lineage);
        (hasStackMaps ? new Checking(code, types, constraints) : new Inference(code, types, constraints)).run();
    }
}
