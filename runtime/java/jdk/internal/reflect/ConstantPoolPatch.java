package jdk.internal.reflect;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Metadata;
import cortado.runtime.vm.DefinedClass;

/** The constants that a class's annotations refer to. */
@Patch
public final class ConstantPoolPatch {
    private int constants;

    /** Null unless the class was loaded. */
    private DefinedClass defined;

    @Alias
    private ConstantPoolPatch() {}

    @Needs("annotations")
    public static ConstantPool of(Class<?> type) {
        ConstantPoolPatch pool = new ConstantPoolPatch();
        pool.constants = Metadata.of(type, Metadata.CONSTANTS);
        pool.defined = DefinedClass.of(type);
        return (ConstantPool) (Object) pool;
    }

    @Replace
    public int getIntAt(int index) {
        return (int) getLongAt(index);
    }

    @Replace
    public long getLongAt(int index) {
        if (defined != null) {
            return defined.links.bits(index);
        }
        int halves = Metadata.item(constants, positionOf(index));
        return Metadata.number(halves, 0) & 0xffffffffL | (long) Metadata.number(halves, 1) << 32;
    }

    @Replace
    public float getFloatAt(int index) {
        return Float.intBitsToFloat(getIntAt(index));
    }

    @Replace
    public double getDoubleAt(int index) {
        return Double.longBitsToDouble(getLongAt(index));
    }

    @Replace
    public String getUTF8At(int index) {
        return (defined != null ? defined.file.pool.utf8(index) : Metadata.text(constants, positionOf(index))).intern();
    }

    private int positionOf(int index) {
        for (int position = 0; position < Metadata.count(constants); position += 2) {
            if (Metadata.item(constants, position + 1) == index) {
                return position;
            }
        }
        throw new IllegalArgumentException("Constant pool index out of bounds");
    }
}
