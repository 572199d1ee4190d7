package cortado.runtime.jit;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.CodeCache;
import cortado.runtime.JitHelpers;
import cortado.runtime.LoadedMirrors;
import cortado.runtime.vm.Kinds;

/** Puts a method's code together with its frame table and its positions, in the form that {@link CodeCache} gives. */
final class Block {
    // The frame table's header, and the kinds of its items.
    private static final int HEADER_BYTES = 12;
    private static final int NEW_REFERENCES = 1;
    private static final int NO_REFERENCES = 2;
    private static final int CONTEXT = 3;

    /** A register block starts with the program counter and the stack pointer. */
    private static final int FIRST_SAVED = 2;

    final Bytes bytes = new Bytes();

    /** Where the code starts. */
    final int code;

    private final Plan plan;

    Block(Pass pass) {
        plan = pass.plan;
        bytes.add(0, CodeCache.TABLE + HEADER_BYTES);
        // The first places are those of the locals, which every call has. Those of the slots follow.
        int locals = 0;
        for (Local local = plan.locals; local != null; local = local.next) {
            if (local.kind == Kinds.REFERENCE) {
                bytes.add(local.register < 0 ? local.offset : at(BLOCK_WORDS + local.register) * WORD_BYTES + 1, 4);
                locals++;
            }
        }
        for (int slot = 0; slot < plan.slots; slot++) {
            bytes.add(plan.slot(slot), 4);
        }
        int index = bytes.length;
        bytes.set(CodeCache.TABLE, index - CodeCache.TABLE, 4);
        bytes.set(CodeCache.TABLE + 4, 1, 4);
        bytes.set(CodeCache.TABLE + 9, at(ABOVE_SAVED), 1);
        bytes.add(0, 4);
        bytes.add(index + 8 - CodeCache.TABLE, 4);
        writeRecord(pass.calls.sites, locals);

        bytes.align(16);
        code = bytes.length;
        bytes.set(index, code + at(MODE_BITS) - index, 4);
        bytes.add(pass.assembler.code);
        // The last instruction may be a call, and its return address must be in the block.
        bytes.add(0);
        bytes.align(4);
        bytes.set(CodeCache.POSITIONS, bytes.length, 4);
        writePositions(pass.calls.sites);
    }

    private void writeRecord(Site sites, int locals) {
        bytes.addNumber(plan.savedOffset / WORD_BYTES);
        long saved = 0;
        for (int register = plan.firstSaved; register < plan.endOfSaved; register++) {
            saved |= 1L << at(BLOCK_WORDS + register) - FIRST_SAVED;
        }
        writeSet(0, saved);
        int unit = JitHelpers.codeUnit();
        Label pad = null;
        long references = 0;
        boolean hasSet = false;
        int offset = 0;
        for (Site site = sites; site != null; site = site.next) {
            if (site.landingPad != pad) {
                pad = site.landingPad;
                bytes.addNumber((pad == null ? 0 : pad.offset / unit) << 3 | CONTEXT);
            }
            int item = (site.returnOffset - offset) / unit << 2;
            offset = site.returnOffset;
            if (locals == 0 && site.references == 0) {
                bytes.addNumber(item | NO_REFERENCES);
            } else if (hasSet && site.references == references) {
                bytes.addNumber(item);
            } else {
                bytes.addNumber(item | NEW_REFERENCES);
                writeSet(locals, references = site.references);
                hasSet = true;
            }
        }
        bytes.add(0);
    }

    /** The set of so many first members, and then of those that the bits give. */
    private void writeSet(int first, long bits) {
        do {
            int part = 0;
            for (int i = 0; i < 7; i++) {
                part |= (first > 0 ? 1 : (int) bits & 1) << i;
                bits >>>= --first < 0 ? 1 : 0;
            }
            bytes.add(first > 0 || bits != 0 ? part | 0x80 : part);
        } while (first > 0 || bits != 0);
    }

    /** Those of the sites come first, in their order. */
    private void writePositions(Site sites) {
        int at = bytes.length;
        for (Site site = sites; site != null; site = site.next) {
            bytes.add(0, CodeCache.POSITION_BYTES);
        }
        for (Site site = sites; site != null; site = site.next, at += CodeCache.POSITION_BYTES) {
            writePosition(site.position, at);
        }
    }

    private void writePosition(Position position, int at) {
        bytes.set(at + CodeCache.SERIAL, LoadedMirrors.serialOf(position.method.holder), 4);
        bytes.set(at + CodeCache.OFFSET, position.method.body.start + position.pc, 4);
        if (position.outer != null) {
            int outer = bytes.length;
            bytes.set(at + CodeCache.OUTER, outer - at, 4);
            bytes.add(0, CodeCache.POSITION_BYTES);
            writePosition(position.outer, outer);
        }
    }
}
