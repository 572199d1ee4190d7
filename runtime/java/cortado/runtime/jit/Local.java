package cortado.runtime.jit;

import cortado.runtime.vm.Kinds;

/**
 * One of a method's locals, as a variable of one kind. A reference is null until it is set, so the collector can look
 * at it anywhere.
 */
final class Local {
    final int index;
    final int kind;
    final Local next;

    /** How often the last pass thought that it is used. */
    int weight;

    /** Whether all that any pass has assigned to it is {@linkplain Value#isByteArray such}. */
    boolean isByteArray;

    /** It has either a register, or else an offset in the frame. */
    int register = -1;

    int offset = Stencils.at(Stencils.FIRST_SLOT);

    Local(int index, int kind, Local next) {
        this.index = index;
        this.kind = kind;
        this.next = next;
        isByteArray = kind == Kinds.REFERENCE;
    }

    /** Its bit in a set of locals. Those past the 64th have none. */
    long bit() {
        return index >= 0 && index < Long.SIZE ? 1L << index : 0;
    }
}
