import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Proxy;
import java.nio.ByteOrder;

/** Reflection, handles, proxies and services reach loaded classes. */
public class Reflective implements Runnable {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Mark {
        Class<?> type();

        Api.Colour colour() default Api.Colour.GREEN;
    }

    interface Adder extends Api.Greeter {
        long add(int first, long second);
    }

    @Mark(type = Adder[].class)
    public static class Provider implements Api.Greeter {
        public static String text = "static";

        @Override
        public String name() {
            return "provider";
        }
    }

    @Override
    public void run() {
        ClassLoader own = getClass().getClassLoader();
        Host.show("annotation", () -> {
            Mark mark = Provider.class.getAnnotation(Mark.class);
            return mark.type() + " " + mark.colour();
        });
        Host.show("compiled method", () -> Api.Greeter.class.getMethod("greet").invoke(new Provider()));
        Host.show("by name", () -> Class.forName("[LReflective;").getComponentType() == MethodHandles.lookup().findClass("Reflective"));
        Host.show("proxy", () -> {
            Adder adder = (Adder) Proxy.newProxyInstance(own, new Class<?>[] {Adder.class},
                    (proxy, method, values) -> values == null ? method.getName() : (Object) ((Integer) values[0] + (Long) values[1]));
            return adder.add(1, 1L << 40) + " " + Api.greet(adder) + " " + adder;
        });
        Host.show("proxy in another loader",
                () -> Proxy.newProxyInstance(new FolderLoader(), new Class<?>[] {Adder.class}, (proxy, method, values) -> null));
        Host.show("method handle", () -> {
            try {
                MethodHandle name = MethodHandles.lookup().findVirtual(Provider.class, "name", MethodType.methodType(String.class));
                return (String) name.invokeExact(new Provider());
            } catch (Throwable thrown) {
                return thrown;
            }
        });
        Host.show("unaligned view", () -> {
            VarHandle view = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
            byte[] bytes = new byte[5];
            view.set(bytes, 1, 258);
            return bytes[3] + " " + (int) view.get(bytes, 1);
        });
        Host.show("handle keeps its class", () -> {
            VarHandle text = MethodHandles.publicLookup()
                    .findStaticVarHandle(new FolderLoader().loadClass("Reflective$Provider"), "text", String.class);
            text.set("changed " + Api.TABLE.length);
            System.gc();
            new FolderLoader().make("Reflective$Provider");
            return (String) text.get();
        });
        Host.show("defined by a lookup", () -> MethodHandles.lookup().defineClass(Host.read("Absent")).getClassLoader() == own);
        Host.show("providers", () -> Api.providers(own) + " " + Api.providers(null));
        Host.show("providers of the context", () -> {
            Thread.currentThread().setContextClassLoader(own);
            try {
                return Api.providers(null);
            } finally {
                Thread.currentThread().setContextClassLoader(own.getParent());
            }
        });
    }
}
