package cortado.runtime.jit;

import cortado.runtime.vm.LoadedMethod;

/** An instruction, with the calls that it is inlined in. */
final class Position {
    final LoadedMethod method;
    final int pc;

    /** Null unless it is inlined. */
    final Position outer;

    Position(LoadedMethod method, int pc, Position outer) {
        this.method = method;
        this.pc = pc;
        this.outer = outer;
    }

    /** The offset in the bytecode of the method that is being compiled. */
    int outermostPc() {
        return outer == null ? pc : outer.outermostPc();
    }
}
