package cortado.runtime.verify;

import cortado.runtime.classfile.Attributes;
import cortado.runtime.classfile.Input;
import cortado.runtime.classfile.Opcodes;

/**
 * Verification by type checking (JVMS 4.10.1).
 *
 * <p>The class declares a frame wherever paths join. So one pass in the order of the code is enough: it works out each
 * frame from the one before, and requires that it fit the declared frame wherever control can go.
 */
final class Checking extends Analysis {
    // The tags of a stack map's frames, each of which is a change to the one before (JVMS 4.7.4).
    private static final int SAME_WITH_ONE_VALUE = 64;
    private static final int RESERVED = 128;
    private static final int EXTENDED_WITH_ONE_VALUE = 247;
    /** Those just below it drop locals, and those just above add them. */
    private static final int EXTENDED = 251;
    private static final int FULL = 255;

    Checking(Cursor code, Types types, Constraints constraints) {
        super(code, types, constraints);
    }

    @Override
    void analyse() {
        Frame first = new Frame(-1);
        first.copy(frame);
        try {
            readStackMap(first);
        } catch (ClassFormatError error) {
            throw new ClassFormatError(code.explain("stack map: " + error.getMessage()));
        }
        resume(first);
        boolean isReached = true;
        int upcoming = 0;
        for (int pc = 0; pc < code.body.length; pc = code.next) {
            code.moveTo(pc);
            if (upcoming < joins.length && joins[upcoming].offset == pc) {
                if (isReached) {
                    reach(pc);
                }
                resume(joins[upcoming++]);
            } else {
                code.require(isReached, "no stack map frame");
            }
            step();
            reachTargets();
            isReached = code.fallsThrough();
        }
        if (isReached) {
            inCode(code.next);
        }
    }

    @Override
    void reach(int target) {
        int index = joinAt(target);
        code.require(index >= 0, "no stack map frame where control goes");
        Frame declared = joins[index];
        compareDepth(declared);
        for (int slot = 0; slot < declared.localCount; slot++) {
            compare(declared, Frame.LOCAL, slot, frame.local(slot), declared.locals[slot]);
        }
        for (int slot = 0; slot < declared.depth; slot++) {
            compare(declared, Frame.STACK, slot, frame.stack[slot], declared.stack[slot]);
        }
        if (frame.isThisUninitialized && !declared.isThisUninitialized) {
            throw code.error(about(declared, "this is still uninitialised"));
        }
    }

    private void compare(Frame declared, String place, int slot, int found, int wanted) {
        if (!types.isAssignable(found, wanted)) {
            throw types.mismatch(about(declared, place), slot, found, wanted);
        }
    }

    /** Fills the joins. It works in the frame in hand, which starts as {@code previous}. */
    private void readStackMap(Frame previous) {
        int table = code.body.attribute(Attributes.STACK_MAP, 0);
        int end = table == 0 ? 0 : Attributes.end(code.file.pool, table);
        Input in = new Input(code.file.bytes, table, end);
        int count = table == end ? 0 : in.u2();
        // Offsets rise, so a larger count comes to an error before it comes to the end of the array.
        joins = new Frame[Math.min(count, code.body.length)];
        for (int i = 0; i < count; i++) {
            int tag = in.u1();
            Input.require(tag < RESERVED || tag >= EXTENDED_WITH_ONE_VALUE, "bad tag");
            Frame declared = new Frame(previous.offset + 1 + (tag < RESERVED ? tag % SAME_WITH_ONE_VALUE : in.u2()));
            readChange(in, tag);
            code.pc = declared.offset;
            code.require(constraints.isStart(code.pc), "misaligned stack map frame");
            boolean fits = frame.localCount <= code.body.maxLocals && frame.depth <= code.body.maxStack;
            Input.require(fits, "too many slots");
            frame.isThisUninitialized = Frame.contains(frame.locals, frame.localCount, Types.UNINITIALIZED_THIS)
                    || Frame.contains(frame.stack, frame.depth, Types.UNINITIALIZED_THIS);
            code.reserve(frame.size());
            if (tag <= EXTENDED) {
                // Its locals are a prefix of the last frame's, so the two share an array.
                declared.locals = previous.locals;
            }
            declared.copy(frame);
            joins[i] = previous = declared;
        }
        in.requireEnd();
    }

    private void readChange(Input in, int tag) {
        frame.depth = 0;
        if (tag == FULL) {
            frame.localCount = 0;
            readLocals(in, in.u2());
            for (int count = in.u2(); count > 0; count--) {
                frame.push(readType(in));
            }
        } else if (tag > EXTENDED) {
            readLocals(in, tag - EXTENDED);
        } else if (tag > EXTENDED_WITH_ONE_VALUE) {
            for (; tag < EXTENDED; tag++) {
                int last = --frame.localCount;
                Input.require(last >= 0, "too few locals");
                if (last > 0 && Types.isWide(frame.locals[last - 1])) {
                    frame.localCount--;
                }
            }
        } else if (tag >= SAME_WITH_ONE_VALUE) {
            frame.push(readType(in));
        }
    }

    private void readLocals(Input in, int count) {
        for (; count > 0; count--) {
            frame.store(frame.localCount, readType(in));
        }
    }

    private int readType(Input in) {
        int tag = in.u1();
        Input.require(tag <= Types.UNINITIALIZED, "bad tag");
        if (tag == Types.UNINITIALIZED) {
            int offset = in.u2();
            code.require(constraints.isStart(offset) && code.u1(offset) == Opcodes.NEW, "the stack map names no new");
            return Types.of(tag, offset);
        }
        return tag == Types.REFERENCE ? types.classAt(in.u2()) : tag;
    }
}
