import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Uses the classes of modules as it would any others, and so prints what it prints on the JVM. */
public class Shop {
    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            Lifetimes.run();
        }
        Part motor = make("Motor");
        Part gear = make("Gear");
        Part belt = make("Belt");
        for (Part part : new Part[] {gear, motor, belt}) {
            System.out.println(part.describe() + " " + gear.getClass().isInstance(part) + " " + sorted(part.stock()));
        }
        System.out.println(call(gear, "count") + " " + call(belt, "count") + " " + call(motor, "count"));
        for (int i = 0; i < 3; i++) {
            System.out.println(((Object[]) call(gear, "identities"))[i] == ((Object[]) call(belt, "identities"))[i]);
        }
        System.out.println(call(belt, "reflect") + " " + call(belt, "inThread"));
        reflect(motor);
        unwind(gear);
        collect(gear.getClass().getMethod("log", int.class));
    }

    static Part make(String name) throws ReflectiveOperationException {
        return (Part) Class.forName(name).getConstructor().newInstance();
    }

    private static Object call(Part part, String name) throws ReflectiveOperationException {
        return part.getClass().getMethod(name).invoke(part);
    }

    private static List<Object> sorted(List<? extends Comparable<?>> stock) {
        List<Object> sorted = new ArrayList<>(stock);
        Collections.sort(sorted, null);
        return sorted;
    }

    private static void reflect(Part motor) throws ReflectiveOperationException {
        motor.getClass().getField("teeth").setInt(motor, 40);
        System.out.println(motor.name() + " " + motor.getClass().getSuperclass().getSuperclass());
        for (Annotation annotation : motor.getClass().getSuperclass().getAnnotations()) {
            System.out.println(annotation.annotationType().getMethod("in").invoke(annotation));
        }
        try {
            Object[] motors = (Object[]) java.lang.reflect.Array.newInstance(motor.getClass(), 1);
            motors[0] = motor;
            motors[0] = make("Gear");
        } catch (ArrayStoreException refused) {
            System.out.println(refused.getMessage());
        }
    }

    private static void unwind(Part gear) throws ReflectiveOperationException {
        try {
            gear.getClass().getMethod("jam", Runnable.class).invoke(gear, (Runnable) () -> Part.refuse("stuck"));
        } catch (InvocationTargetException wrapped) {
            System.out.println(wrapped.getCause() + " " + wrapped.getCause().getCause());
            for (int i = 0; i < 3; i++) {
                System.out.println(wrapped.getCause().getCause().getStackTrace()[i]);
            }
        }
    }

    private static void collect(Method log) throws ReflectiveOperationException {
        List<int[]> garbage = new ArrayList<>();
        for (int turn = 0; turn < 300; turn++) {
            Object logged = log.invoke(null, turn);
            garbage.add(new int[4000]);
            if (turn % 100 == 99) {
                garbage.clear();
                System.gc();
                System.out.println(logged);
            }
        }
    }
}
