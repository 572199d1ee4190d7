package jdk.internal.access;

import cortado.annotation.Alias;
import cortado.annotation.Fold;
import cortado.annotation.Patch;
import cortado.annotation.Reflects;
import cortado.annotation.Replace;
import cortado.annotation.Subject;
import cortado.runtime.Build;
import cortado.runtime.Classes;
import java.io.FileDescriptor;
import java.lang.reflect.Members;
import java.util.Objects;

/** Hands out the JDK's access objects as constants, which any initialiser may use at build time. */
@Patch(replacesInitializer = true)
final class SharedSecretsPatch {
    @Alias static JavaLangAccess javaLangAccess;
    @Alias static JavaUtilCollectionAccess javaUtilCollectionAccess;
    @Alias static JavaIOFileDescriptorAccess javaIOFileDescriptorAccess;

    @Replace
    public static JavaLangAccess getJavaLangAccess() {
        return Language.ACCESS;
    }

    @Replace
    public static JavaUtilCollectionAccess getJavaUtilCollectionAccess() {
        return Collections.ACCESS;
    }

    @Replace
    public static JavaIOFileDescriptorAccess getJavaIOFileDescriptorAccess() {
        // The class registers its access object when it is initialised.
        Objects.requireNonNull(FileDescriptor.in);
        return javaIOFileDescriptorAccess;
    }

    @Replace
    @Fold
    @Reflects(Subject.INITIALIZATION)
    private static void ensureClassInitialized(Class<?> type) {
        Classes.initialize(type);
    }

    @Replace
    public static JavaLangReflectAccess getJavaLangReflectAccess() {
        return Members.ACCESS;
    }

    private static final class Language {
        static final JavaLangAccess ACCESS;

        static {
            SystemPatch.setJavaLangAccess();
            ACCESS = javaLangAccess;
        }
    }

    private static final class Collections {
        static final JavaUtilCollectionAccess ACCESS;

        static {
            Build.instantiate("java.util.ImmutableCollections$Access");
            ACCESS = javaUtilCollectionAccess;
        }
    }
}
