package cortado.runtime.jni;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.runtime.Address;
import cortado.runtime.Build;
import java.util.HashMap;

/** The C function that a native method stands for at present. */
final class NativeMethod {
    private static final HashMap<String, NativeMethod> KNOWN = new HashMap<>();

    private final Class<?> holder;

    /** Zero until the method is first called or registered. */
    private Address code;

    // What the compiler knows, once the method has been called.
    private Address linked;
    private String shortSymbol;
    private String longSymbol;
    private String declaration;

    private NativeMethod(Class<?> holder) {
        this.holder = holder;
    }

    /**
     * What a native method's first call does.
     *
     * @param signature its name and then its descriptor
     * @param linked the function of its name that is linked in, or zero
     */
    static NativeMethod declare(
            Class<?> holder, String signature, Address linked, String shortSymbol, String longSymbol, String declaration) {
        NativeMethod method = of(holder, signature);
        method.linked = linked;
        method.shortSymbol = shortSymbol;
        method.longSymbol = longSymbol;
        method.declaration = declaration;
        return method;
    }

    static void register(Class<?> holder, String signature, Address code) {
        of(holder, signature).code = code;
    }

    static synchronized void unregister(Class<?> holder) {
        for (NativeMethod method : KNOWN.values()) {
            if (method.holder == holder) {
                method.code = Address.zero();
            }
        }
    }

    @Inline
    @NoStackCheck
    Address code() {
        Address known = code;
        return known.isZero() ? bind() : known;
    }

    private static synchronized NativeMethod of(Class<?> holder, String signature) {
        String key = holder.getName() + '.' + signature;
        NativeMethod method = KNOWN.get(key);
        if (method == null) {
            KNOWN.put(key, method = new NativeMethod(holder));
        }
        return method;
    }

    @Cold
    private Address bind() {
        // This may register the method.
        Libraries.startLinked();
        Address found = code.isZero() ? linked : code;
        if (Build.LOADS_LIBRARIES && found.isZero() && (found = Libraries.find(shortSymbol)).isZero()) {
            found = Libraries.find(longSymbol);
        }
        if (found.isZero()) {
            throw new UnsatisfiedLinkError(declaration);
        }
        return code = found;
    }
}
