// A main with a parameter is preferred, even if it is an inherited instance method and the other is static.
// since: 25
// args: one two
public class InheritedMain implements Launcher {
    static {
        System.out.println("initialised");
    }

    InheritedMain() {
        System.out.println("constructed");
    }

    public static void main() {
        System.out.println("the wrong main");
    }
}

interface Launcher {
    default void main(String[] arguments) {
        System.out.println(getClass().getName() + " has " + String.join(" and ", arguments));
    }
}
