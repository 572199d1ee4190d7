// Method handles, their adapters, and variable handles.
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.invoke.WrongMethodTypeException;
import java.nio.ByteOrder;
import java.util.List;

public class Handles {
    static long total = 5;
    int level;

    Handles(int level) {
        this.level = level;
    }

    static class Heir extends Handles {
        Heir() { super(0); }
    }

    static long scale(long value, int factor) {
        return value * factor;
    }

    static int fail(String message) {
        throw new IllegalStateException(message);
    }

    String describe(String unit) {
        return level + unit;
    }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle scale = lookup.findStatic(Handles.class, "scale", MethodType.methodType(long.class, long.class, int.class));
        System.out.println((long) scale.invokeExact(1L << 40, 3) + " " + scale.invoke(7, (short) 6) + " " + scale.type());
        System.out.println(MethodHandles.insertArguments(scale, 1, 10).invokeWithArguments(List.of(4L)));
        try {
            System.out.println((int) scale.invokeExact(1, 2));
        } catch (WrongMethodTypeException e) {
            System.out.println("not exact");
        }

        Handles made = (Handles) lookup.findConstructor(Handles.class, MethodType.methodType(void.class, int.class)).invoke(9);
        lookup.findSetter(Handles.class, "level", int.class).invoke(made, 11);
        MethodHandle describe = lookup.findVirtual(Handles.class, "describe", MethodType.methodType(String.class, String.class));
        MethodHandle length = lookup.findVirtual(String.class, "length", MethodType.methodType(int.class));
        System.out.println(describe.bindTo(made).invoke(" dB") + " " + MethodHandles.filterReturnValue(describe, length).invoke(made, "V"));

        MethodHandle fail = lookup.findStatic(Handles.class, "fail", MethodType.methodType(int.class, String.class));
        MethodHandle fallback = MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, IllegalStateException.class);
        System.out.println(MethodHandles.catchException(fail, IllegalStateException.class, fallback).invoke("no"));
        try {
            lookup.findStatic(Handles.class, "absent", MethodType.methodType(void.class));
        } catch (NoSuchMethodException e) {
            System.out.println("absent");
        }

        System.out.println(lookup.findGetter(Heir.class, "level", int.class).type() + " " + lookup.findSetter(Heir.class, "level", int.class).type());

        VarHandle sum = lookup.findStaticVarHandle(Handles.class, "total", long.class);
        System.out.println(sum.getAndAdd(2L) + " " + sum.compareAndSet(7L, 1L << 33) + " " + total);
        byte[] bytes = new byte[6];
        MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN).set(bytes, 1, 0x01020304);
        System.out.println(MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN).get(bytes, 3));
    }
}
