import java.util.concurrent.Callable;

/** Names mean different classes in different loaders, and may mean ones that have changed or are missing. */
public class Linking implements Runnable {
    public static class Token {
        public long number = 1;
    }

    public static class Taker {
        public static long take(Token token) {
            return token.number;
        }
    }

    public static class Giver implements Callable<Long> {
        @Override
        public Long call() {
            return Taker.take(new Token());
        }
    }

    public static class Nothing {}

    public static class Heir extends Nothing {}

    /** Defines the named classes itself, in preference to its parent's. */
    static class ChildFirst extends FolderLoader {
        private final String names;

        ChildFirst(ClassLoader parent, String names) {
            super(parent);
            this.names = names;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> known = findLoadedClass(name);
            return known != null ? known : names.contains(name) ? findClass(name) : super.loadClass(name, resolve);
        }
    }

    /** Gives the class file of one class the name of another, or with null lacks it. */
    static class Changing extends FolderLoader {
        private final String changed;
        private final String source;

        Changing(String changed, String source) {
            this.changed = changed;
            this.source = source;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!name.equals(changed)) {
                return super.findClass(name);
            } else if (source == null) {
                throw new ClassNotFoundException(name);
            }
            try {
                byte[] bytes = Host.read(source);
                String file = new String(bytes, 0, 0, bytes.length).replace((char) source.length() + source, (char) name.length() + name);
                bytes = new byte[file.length()];
                file.getBytes(0, bytes.length, bytes, 0);
                return define(bytes);
            } catch (Exception unreadable) {
                throw new ClassNotFoundException(name);
            }
        }
    }

    @Override
    public void run() {
        Host.show("one name twice", () -> (Token) new FolderLoader().make("Linking$Token"));
        Host.show("child first", () -> give(new ChildFirst(new FolderLoader(), "Linking$Giver")));
        Host.show("constraint", () -> give(new ChildFirst(new FolderLoader(), "Linking$Giver Linking$Token")));
        Host.show("constraint on a class that comes late", () -> {
            Changing parent = new Changing("Linking$Token", null);
            FolderLoader child = new ChildFirst(parent, "Linking$Giver Linking$Token");
            try {
                give(child);
            } catch (NoClassDefFoundError expected) {
                return parent.define(Host.read("Linking$Token"));
            }
            return null;
        });
        Host.show("missing class", () -> give(new Changing("Linking$Token", null)));
        Host.show("missing field", () -> give(new Changing("Linking$Token", "Linking$Nothing")));
        Host.show("missing method", () -> give(new Changing("Linking$Taker", "Linking$Nothing")));
        Host.show("now an interface", () -> give(new Changing("Linking$Taker", "Initialization$Quiet")));
        Host.show("its own superclass", () -> new Changing("Linking$Nothing", "Linking$Heir").loadClass("Linking$Nothing"));
        Host.show("malformed", () -> new FolderLoader().define(new byte[20]));
    }

    private static Object give(FolderLoader loader) throws Exception {
        return ((Callable<?>) loader.make("Linking$Giver")).call();
    }
}
