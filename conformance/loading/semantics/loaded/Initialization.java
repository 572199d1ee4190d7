/** Compiled and loaded classes are initialised when the JVM would initialise them, and in its order. */
public class Initialization implements Runnable {
    interface Quiet {
        boolean IS_LOGGED = Api.log("Quiet");
    }

    static class Derived extends Api.Base implements Api.WithoutDefaults, Quiet, Api.WithDefaults {
        static {
            Api.log("Derived");
        }
    }

    static class Failing {
        static int value = 1 / (Api.level - Api.level);
    }

    @Override
    public void run() {
        Api.level = 42;
        Host.show("loading", () -> Derived.class.getName() + new Derived[1].length + Api.LOG);
        Host.show("inherited field", () -> Derived.copy + " " + Api.LOG);
        Host.show("instance", () -> new Derived() != null ? Api.LOG : null);
        Host.show("constant", () -> Api.WithoutDefaults.IS_LOGGED + " " + Api.LOG);
        Host.show("failure", () -> Failing.value);
        Host.show("failure again", () -> Failing.value);
    }
}
