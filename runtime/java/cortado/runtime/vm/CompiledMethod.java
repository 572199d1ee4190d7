package cortado.runtime.vm;

import cortado.annotation.NoStackCheck;
import cortado.runtime.Metadata;

/** An exported method of the image. Its entry is a <em>bridge</em>, which the compiler wrote to read the cells. */
final class CompiledMethod extends Routine {
    /** The bridge of a caller-sensitive method reads this. */
    Class<?> caller;

    private final int record;

    /** It runs exactly this method, unless it is then told to {@link #dispatch}. */
    CompiledMethod(Class<?> holder, String name, String descriptor, int record) {
        super(holder, name, descriptor, Metadata.item(record, Metadata.MODIFIERS));
        this.record = record;
        caller = holder;
        entry = Metadata.target(Metadata.item(record, Exports.EXACT_BRIDGE));
    }

    /** Makes it run the receiver's own version of the method. */
    void dispatch() {
        entry = Metadata.target(Metadata.item(record, Exports.BRIDGE));
    }

    @NoStackCheck
    @Override
    void run(Stack stack, int base) {
        runCode(entry, stack, base);
    }
}
