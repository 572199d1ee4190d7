/** Loaded code changes what the compiler would otherwise take for constants, and makes classes of arrays. */
public class SharedData implements Runnable {
    @Override
    public void run() {
        Host.show("before", () -> Api.state());
        Api.level = 7;
        Api.TABLE[1] = 20;
        Api.shared = "text " + Api.level;
        Api.SHAPES[0] = new Inheritance.Square();
        for (int i = 0; i < 2000; i++) {
            Api.SHAPES[0].tag = new long[1000];
        }
        Host.show("after", () -> Api.state());
        System.gc();
        Host.show("collected", () -> Api.state());
        Host.show("interned", () -> Api.literal() == "one text");
        Object[] samples = {
            this, new Inheritance.Square(), new Inheritance.Square[0], new Inheritance.Loud[0][], new Api.Shape[0][], new int[0][][][],
        };
        for (Object sample : samples) {
            Host.show(sample.getClass().getName(), () -> Api.classify(sample));
        }
        Host.show("store", () -> Api.store(new Inheritance.Loud[1], samples[1]));
        Host.show("store an array", () -> Api.store(new Api.Shape[1][], samples[2]));
        Host.show("store a text", () -> Api.store(new Inheritance.Square[1], "text"));
        Host.show("store among texts", () -> Api.store(new String[1], this));
        Host.show("copy", () -> {
            System.arraycopy(samples, 1, new Api.Shape[2], 0, 2);
            return "copied";
        });
        Host.show("hash of a class", () -> {
            int hash = SharedData.class.hashCode();
            System.gc();
            return hash == System.identityHashCode(getClass());
        });
    }
}
