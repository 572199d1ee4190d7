// What a Class tells about itself, for every kind of class.
import java.io.Serializable;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;

public class ClassObjects {
    private static final class Nested implements Cloneable, RandomAccess {}
    protected interface Port extends Runnable {}
    enum Mode { PLAIN, FANCY {} }
    record Point(int x) {}
    @interface Note {}

    public static void main(String[] args) {
        class Local {}
        Class<?>[] classes = {
            Object.class, ClassObjects.class, Nested.class, Port.class, Mode.class, Mode.FANCY.getClass(), Point.class,
            Note.class, Local.class, new Object() {}.getClass(), int.class, void.class, int[][].class, Nested[].class,
            Object[].class, Port[].class, Runnable[].class, Serializable.class, List.class, AbstractList.class,
        };
        for (Class<?> type : classes) {
            System.out.println(type + " " + type.getSimpleName() + " " + type.getCanonicalName() + " " + type.getTypeName()
                + " [" + type.getPackageName() + "] " + Integer.toHexString(type.getModifiers()));
            System.out.println("  " + type.getSuperclass() + " " + Arrays.toString(type.getInterfaces()) + " " + type.getComponentType()
                + " " + type.getDeclaringClass() + " " + type.getEnclosingClass() + " " + Arrays.toString(type.getEnumConstants()));
            StringBuilder flags = new StringBuilder("  ");
            for (boolean flag : new boolean[] {type.isInterface(), type.isArray(), type.isPrimitive(), type.isEnum(), type.isRecord(),
                    type.isAnnotation(), type.isMemberClass(), type.isLocalClass(), type.isAnonymousClass()}) {
                flags.append(flag ? 'y' : 'n');
            }
            flags.append(' ');
            for (Class<?> other : classes) flags.append(type.isAssignableFrom(other) ? 'y' : 'n');
            flags.append(' ');
            for (Object value : new Object[] {null, new Nested(), Mode.FANCY, new int[0][], new Port[0], List.of(), (Port) () -> {}}) {
                flags.append(type.isInstance(value) ? 'y' : 'n');
            }
            System.out.println(flags);
        }
    }
}
