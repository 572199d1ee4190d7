package cortado.runtime.vm;

import cortado.runtime.Classes;
import cortado.runtime.Parts;
import cortado.runtime.Texts;
import cortado.runtime.classfile.Pool;

/** Links dynamic calls and constants: directly for javac's bootstrap methods, and through handles for others. */
public final class Sites {
    private static final String LAMBDAS = "java/lang/invoke/LambdaMetafactory";
    private static final String CONCATENATION = "java/lang/invoke/StringConcatFactory";
    private static final String RECORDS = "java/lang/runtime/ObjectMethods";
    private static final String SWITCHES = "java/lang/runtime/SwitchBootstraps";

    private Sites() {}

    /** Whether linking a call site runs none of the program's code but its class loaders. */
    public static boolean isBuiltIn(Links links, int index) {
        String factory = factoryOf(links, index);
        return factory.equals(LAMBDAS) || factory.equals(CONCATENATION)
                || factory.equals(RECORDS) || factory.equals(SWITCHES);
    }

    static Routine link(Links links, int index) {
        Pool pool = links.file.pool;
        String name = pool.memberName(index);
        String descriptor = pool.memberType(index);
        int[] bootstrap = bootstrapOf(links, index);
        String factory = factoryOf(links, index);
        try {
            if (factory.equals(LAMBDAS)) {
                return new Lambda(links, name, descriptor, bootstrap);
            } else if (factory.equals(CONCATENATION)) {
                return new Concatenation(links, descriptor, bootstrap);
            } else if (factory.equals(RECORDS)) {
                if (!Parts.records()) {
                    throw lackOf("records", "java.lang.Record");
                }
                return new RecordMethod(links, name, descriptor, bootstrap);
            } else if (factory.equals(SWITCHES)) {
                return new PatternSwitch(links, descriptor, bootstrap);
            }
        } catch (ClassFormatError | IndexOutOfBoundsException mismatch) {
            throw Errors.malformedSite();
        }
        if (!Parts.loadedHandles()) {
            throw lackOfHandles();
        }
        return Handles.site(links, index);
    }

    /** A method type, a method handle or a dynamic constant. */
    static Object constant(Links links, int index) {
        if (!Parts.loadedHandles()) {
            throw lackOfHandles();
        }
        return Handles.constant(links, index);
    }

    /** The index of the bootstrap method's handle, and then those of its arguments. */
    static int[] bootstrapOf(Links links, int index) {
        return links.file.bootstraps[links.file.pool.bootstrap(index)];
    }

    static void require(boolean fits) {
        if (!fits) {
            throw Errors.malformedSite();
        }
    }

    private static String factoryOf(Links links, int index) {
        Pool pool = links.file.pool;
        return pool.className(pool.memberClass(pool.handleMember(bootstrapOf(links, index)[0])));
    }

    private static LinkageError lackOfHandles() {
        return lackOf("method handles", "java.lang.invoke.MethodHandle");
    }

    private static LinkageError lackOf(String feature, String className) {
        return new LinkageError(Texts.join("the program was built without ", feature, Classes.advice(className)));
    }
}
