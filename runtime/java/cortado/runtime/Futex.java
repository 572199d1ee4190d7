package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/** A word that threads can sleep on. It must be made at build time, so that it never moves. */
@Uninterruptible
class Futex {
    private static final long VALUE = Build.fieldOffset(Futex.class, "value");

    private int value;

    @Inline
    final Address address() {
        return Address.of(this).plus(Address.of(VALUE));
    }

    @Inline
    final int get() {
        return ObjectMemory.loadInt(this, VALUE);
    }

    @Inline
    final void set(int value) {
        ObjectMemory.storeInt(this, VALUE, value);
    }

    /** Sets it from 0 to 1, if it is 0. */
    @Inline
    final boolean claim() {
        return address().compareAndSwap(0, 1) == 0;
    }
}
