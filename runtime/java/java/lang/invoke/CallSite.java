package java.lang.invoke;

/** The base of the JDK's call sites. A call reads the target each time. */
public abstract class CallSite {
    volatile MethodHandle target;

    CallSite(MethodType type) {
        target = new MethodHandle(type, arguments -> {
            throw new IllegalStateException("uninitialized call site");
        });
    }

    CallSite(MethodHandle target) {
        target.type();
        this.target = target;
    }

    CallSite(MethodType type, MethodHandle makeTarget) throws Throwable {
        this(type);
        setTargetNormal((MethodHandle) makeTarget.invokeWithArguments(this));
    }

    public MethodType type() {
        return target.type();
    }

    public abstract MethodHandle getTarget();

    public abstract void setTarget(MethodHandle target);

    public abstract MethodHandle dynamicInvoker();

    final MethodHandle makeDynamicInvoker() {
        return new MethodHandle(type(), arguments -> getTarget().body.apply(arguments));
    }

    final MethodHandle getTargetVolatile() {
        return target;
    }

    final void setTargetNormal(MethodHandle next) {
        if (!next.type().equals(type())) {
            throw new WrongMethodTypeException(next + " should be of type " + type());
        }
        target = next;
    }

    final void setTargetVolatile(MethodHandle next) {
        setTargetNormal(next);
    }
}
