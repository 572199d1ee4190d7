public class Belt extends Part {
    @Override
    public String name() {
        return "belt";
    }

    public int count() {
        return Tally.next();
    }

    public Object[] identities() {
        return new Object[] {Tally.class, "in both", new Tally[0].getClass()};
    }

    /** The base has the class, and no description of the method. */
    public Object reflect() throws ReflectiveOperationException {
        return String.class.getMethod("repeat", int.class).invoke(name(), 2);
    }

    public String inThread() throws InterruptedException {
        StringBuffer said = new StringBuffer();
        Thread thread = new Thread(() -> said.append(Thread.currentThread().getName()), "pulley");
        thread.start();
        thread.join();
        return said.toString();
    }
}
