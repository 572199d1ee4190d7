package cortado.runtime.jit;

import static cortado.runtime.Build.WORD_BYTES;
import static cortado.runtime.jit.Stencils.*;

import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.DebuggerEntries;
import cortado.runtime.JitHelpers;
import cortado.runtime.Texts;
import java.nio.charset.StandardCharsets;

/** An ELF file that tells a debugger the name of a method's code, and how to find its caller (DWARF 4, 6.4). */
final class DebugObject {
    private static final boolean IS_64_BIT = WORD_BYTES == 8;
    private static final int HEADER_BYTES = IS_64_BIT ? 64 : 52;
    private static final int SECTION_BYTES = IS_64_BIT ? 64 : 40;
    private static final int SYMBOL_BYTES = IS_64_BIT ? 24 : 16;

    private static final String SECTION_NAMES = "\0.text\0.debug_frame\0.symtab\0.strtab\0";

    // The sections, and their types.
    private static final int TEXT = 1;
    private static final int STRINGS = 4;
    private static final int PROGRAM_BITS = 1;
    private static final int SYMBOL_TABLE = 2;
    private static final int STRING_TABLE = 3;
    private static final int NO_BITS = 8;

    private static final int EXECUTABLE = 2;
    private static final int ALLOCATED_CODE = 6;
    private static final int GLOBAL_FUNCTION = 0x12;

    // The rules of a call frame.
    private static final int ADVANCE = 0x02;
    private static final int SAVED_SIGNED = 0x11;
    private static final int DEFINE_FRAME = 0x0c;
    private static final int FRAME_OFFSET = 0x0e;

    private final Bytes file = new Bytes();
    private final Bytes sections = new Bytes();

    DebugObject(Pass pass, Address code) {
        int length = pass.assembler.code.length;
        file.add(0, HEADER_BYTES);
        sections.add(0, SECTION_BYTES);
        addSection(".text", NO_BITS, file.length, code.toLong(), length);

        int start = file.length;
        writeFrameRules(pass, code, length);
        addSection(".debug_frame", PROGRAM_BITS, start, 0, file.length - start);

        start = file.length;
        file.add(0, SYMBOL_BYTES);
        writeSymbol(code.toLong() + at(MODE_BITS), length);
        addSection(".symtab", SYMBOL_TABLE, start, 0, file.length - start);

        start = file.length;
        String name = Texts.join(pass.plan.method.holder.getName(), ".", pass.plan.method.name, "\0");
        for (byte unit : SECTION_NAMES.concat(name).getBytes(StandardCharsets.UTF_8)) {
            file.add(unit);
        }
        addSection(".strtab", STRING_TABLE, start, 0, file.length - start);

        file.align(WORD_BYTES);
        int table = file.length;
        file.add(sections);
        int end = file.length;
        file.length = 0;
        writeHeader(table);
        file.length = end;
    }

    void announce(Address block) {
        DebuggerEntries.add(block, file.array, file.length);
    }

    private void writeHeader(int table) {
        for (int part : new int[] {0x7f, 'E', 'L', 'F', IS_64_BIT ? 2 : 1, Build.BIG_ENDIAN ? 2 : 1, 1}) {
            file.add(part);
        }
        file.align(16);
        file.add(EXECUTABLE, 2);
        file.add(at(ELF_MACHINE), 2);
        file.add(1, 4);
        file.add(0, 2 * WORD_BYTES);
        file.add(table, WORD_BYTES);
        for (int i = 0; i < 4; i++) {
            file.add(at(ELF_FLAGS + i));
        }
        for (int half : new int[] {HEADER_BYTES, 0, 0, SECTION_BYTES, STRINGS + 1, STRINGS}) {
            file.add(half, 2);
        }
    }

    private void addSection(String name, int type, int offset, long address, int bytes) {
        boolean hasSymbols = type == SYMBOL_TABLE;
        sections.add(SECTION_NAMES.indexOf(name), 4);
        sections.add(type, 4);
        for (long word : new long[] {type == NO_BITS ? ALLOCATED_CODE : 0, address, offset, bytes}) {
            sections.add(word, WORD_BYTES);
        }
        sections.add(hasSymbols ? STRINGS : 0, 4);
        sections.add(hasSymbols ? 1 : 0, 4);
        sections.add(1, WORD_BYTES);
        sections.add(hasSymbols ? SYMBOL_BYTES : 0, WORD_BYTES);
    }

    private void writeSymbol(long address, int length) {
        file.add(SECTION_NAMES.length(), 4);
        if (!IS_64_BIT) {
            writeRange(address, length);
        }
        file.add(GLOBAL_FUNCTION);
        file.add(0);
        file.add(TEXT, 2);
        if (IS_64_BIT) {
            writeRange(address, length);
        }
    }

    private void writeRange(long address, int length) {
        file.add(address, WORD_BYTES);
        file.add(length, WORD_BYTES);
    }

    /** They hold up to the last few instructions of an epilogue. */
    private void writeFrameRules(Pass pass, Address code, int length) {
        int start = beginEntry(-1);
        // The version, no augmentation, the unit of code, and that of data, which is -4.
        for (int part : new int[] {1, 0, 1, 0x7c, at(DWARF_RETURN_ADDRESS)}) {
            file.add(part);
        }
        file.add(DEFINE_FRAME);
        file.add(at(DWARF_STACK_POINTER));
        file.add(at(PUSHED_BY_CALL));
        if (at(PUSHED_BY_CALL) != 0) {
            writeSaved(at(DWARF_RETURN_ADDRESS), JitHelpers.returnAddressOffset());
        }
        endEntry(start);

        Plan plan = pass.plan;
        start = beginEntry(0);
        writeRange(code.toLong(), length);
        file.add(ADVANCE);
        file.add(pass.frameMade);
        file.add(FRAME_OFFSET);
        file.addNumber(frameBytes(plan.size));
        writeSaved(at(DWARF_RETURN_ADDRESS), JitHelpers.returnAddressOffset());
        file.add(ADVANCE);
        file.add(pass.registersSaved - pass.frameMade);
        for (int register = plan.firstSaved; register < plan.endOfSaved; register++) {
            int offset = plan.savedOffset + (register - plan.firstSaved) * WORD_BYTES;
            writeSaved(at(DWARF_NUMBERS + register), offset - frameBytes(plan.size));
        }
        endEntry(start);
    }

    /** The offset is from the caller's stack pointer, and small enough for one byte. */
    private void writeSaved(int register, int offset) {
        file.add(SAVED_SIGNED);
        file.add(register);
        file.add(offset / -4 & 0x7f);
    }

    private int beginEntry(int identity) {
        file.add(0, 4);
        file.add(identity, 4);
        return file.length - 8;
    }

    private void endEntry(int start) {
        file.align(WORD_BYTES);
        file.set(start, file.length - start - 4, 4);
    }
}
