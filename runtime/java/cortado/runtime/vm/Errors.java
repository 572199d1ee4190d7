package cortado.runtime.vm;

import cortado.runtime.Classes;
import cortado.runtime.Metadata;
import cortado.runtime.Texts;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Strings;

/** The messages of linkage errors. */
final class Errors {
    private Errors() {}

    static String member(Class<?> holder, String name, String descriptor) {
        return Texts.join(holder.getName(), ".", name, Descriptors.isMethod(descriptor) ? descriptor : "");
    }

    static LinkageError missingMember(Class<?> named, String name, String descriptor) {
        String message = member(named, name, descriptor);
        if (named.loaded == null && !Exports.has(named, Metadata.EXPORTED)) {
            message = Texts.join(message, " is not exported", Classes.advice(named.getName()));
        }
        return Descriptors.isMethod(descriptor) ? new NoSuchMethodError(message) : new NoSuchFieldError(message);
    }

    /** Programs take the message for the name of a class of their own, so there the advice shows only in a trace. */
    static LinkageError missingClass(String name, ClassNotFoundException cause) {
        String advice = Classes.advice(Strings.dotted(name));
        NoClassDefFoundError error = new NoClassDefFoundError(name.startsWith("java/") ? name.concat(advice) : name);
        String hint = "if the class is the host's, it was left out".concat(advice);
        if (Classes.ADVISES_BY_CAUSE) {
            error.initCause(new LinkageError(hint, cause));
        } else {
            error.initCause(cause).addSuppressed(new LinkageError(hint));
        }
        return error;
    }

    static LinkageError inaccessible(Class<?> caller, String what) {
        return new IllegalAccessError(Texts.join("class ", caller.getName(), " tried to access ", what));
    }

    static LinkageError changed(String expected, String what) {
        return new IncompatibleClassChangeError(Texts.join("Expected ", expected, " ", what));
    }

    static LinkageError malformedSite() {
        return new BootstrapMethodError("a call site has arguments that its bootstrap method does not take");
    }
}
