/** Traces and walks of the stack pass through compiled and loaded frames alike. */
public class Frames implements Runnable {
    @Override
    public void run() {
        Host.show("trace", () -> Api.greet(new Api.Greeter() {
            @Override
            public String name() {
                String text = "";
                StackTraceElement[] frames = new Inheritance.Broken().getStackTrace();
                for (int i = 0; i < 6; i++) {
                    text += "\n  " + frames[i].getClassName() + "." + frames[i].getMethodName()
                            + " " + frames[i].getFileName() + ":" + frames[i].getLineNumber();
                }
                return text;
            }
        }));
        Host.show("caller", () -> Api.caller() == Frames.class);
        Host.show("overflow", () -> Api.greet(new Api.Greeter() {
            @Override
            public String name() {
                return Api.greet(this);
            }
        }));
    }
}
