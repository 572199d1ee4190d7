// Writes a class with the opcodes that javac no longer emits, or seldom does: subroutines, stack shuffles, wide forms.
// generates: Rare
// before: 25
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

public class RareOpcodes {
    static final ClassWriter CLASS = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    static MethodVisitor main;

    /** Adds `static long name(int)`, and has main print it for several arguments. */
    static void method(String name, Consumer<MethodVisitor> body) {
        MethodVisitor code = CLASS.visitMethod(ACC_STATIC, name, "(I)J", null, null);
        body.accept(code);
        code.visitInsn(LRETURN);
        code.visitMaxs(0, 0);
        for (int argument = -1; argument <= 2; argument++) {
            main.visitFieldInsn(GETSTATIC, "java/lang/System", "out", "Ljava/io/PrintStream;");
            main.visitIntInsn(SIPUSH, argument);
            main.visitMethodInsn(INVOKESTATIC, "Rare", name, "(I)J", false);
            main.visitMethodInsn(INVOKEVIRTUAL, "java/io/PrintStream", "println", "(J)V", false);
        }
    }

    static void ops(MethodVisitor code, int... opcodes) {
        for (int opcode : opcodes) code.visitInsn(opcode);
    }

    /** Ends a block, so that the stack has to survive a merge. */
    static void fork(MethodVisitor code) {
        Label merge = new Label();
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFEQ, merge);
        code.visitIincInsn(0, 1);
        code.visitLabel(merge);
    }

    /** Pushes four ints, shuffles them, and folds the `depth` that result into one number. */
    static void shuffle(String name, int opcode, int depth) {
        method(name, code -> {
            code.visitVarInsn(ILOAD, 0);
            ops(code, ICONST_3, ICONST_4, ICONST_5);
            fork(code);
            ops(code, opcode, NOP);
            fork(code);
            for (int i = 1; i < depth; i++) {
                code.visitIntInsn(BIPUSH, 10);
                ops(code, IMUL, IADD);
            }
            ops(code, I2L);
        });
    }

    static void subroutines(MethodVisitor code) {
        Label start = new Label(), end = new Label(), handler = new Label(), done = new Label();
        Label outer = new Label(), inner = new Label();
        code.visitTryCatchBlock(start, end, handler, null);
        ops(code, LCONST_1);
        code.visitVarInsn(LSTORE, 1);
        code.visitJumpInsn(JSR, outer);
        code.visitIincInsn(0, -1000);
        code.visitLabel(start);
        ops(code, ICONST_5);
        code.visitVarInsn(ILOAD, 0);
        ops(code, IDIV, POP);
        code.visitLabel(end);
        code.visitJumpInsn(JSR, outer);
        code.visitJumpInsn(GOTO, done);
        code.visitLabel(handler);
        ops(code, POP);
        code.visitJumpInsn(JSR, outer);
        code.visitJumpInsn(JSR, outer);
        code.visitJumpInsn(GOTO, done);
        code.visitLabel(outer);
        code.visitVarInsn(ASTORE, 3);
        code.visitJumpInsn(JSR, inner);
        code.visitIincInsn(0, 1000);
        code.visitVarInsn(RET, 3);
        code.visitLabel(inner);
        code.visitVarInsn(ASTORE, 300);
        code.visitVarInsn(LLOAD, 1);
        code.visitLdcInsn(7L);
        ops(code, LMUL);
        code.visitVarInsn(ILOAD, 0);
        ops(code, I2L, LADD);
        code.visitVarInsn(LSTORE, 1);
        code.visitVarInsn(RET, 300);
        code.visitLabel(done);
        code.visitVarInsn(LLOAD, 1);
    }

    public static void main(String[] args) throws IOException {
        CLASS.visit(V1_4, ACC_PUBLIC | ACC_SUPER, "Rare", null, "java/lang/Object", null);
        main = CLASS.visitMethod(ACC_PUBLIC | ACC_STATIC, "main", "([Ljava/lang/String;)V", null, null);
        shuffle("swap", SWAP, 4);
        shuffle("pop2", POP2, 2);
        shuffle("dupX1", DUP_X1, 5);
        shuffle("dupX2", DUP_X2, 5);
        shuffle("dup2", DUP2, 6);
        shuffle("dup2X1", DUP2_X1, 6);
        shuffle("dup2X2", DUP2_X2, 6);
        method("subroutines", RareOpcodes::subroutines);
        method("wideShuffle", code -> {
            code.visitLdcInsn(1L << 40);
            code.visitVarInsn(ILOAD, 0);
            ops(code, I2L, DUP2_X2);
            fork(code);
            ops(code, LSUB, LMUL);
        });
        for (int compare : new int[] {DCMPL, DCMPG}) {
            method("threeWay" + compare, code -> {
                // x / |x| is NaN for zero, and it is compared with 0 or 1.
                code.visitVarInsn(ILOAD, 0);
                ops(code, I2D, DUP2);
                code.visitMethodInsn(INVOKESTATIC, "java/lang/Math", "abs", "(D)D", false);
                ops(code, DDIV);
                code.visitVarInsn(ILOAD, 0);
                ops(code, ICONST_1, IAND, I2D, compare, I2L, LCONST_0, LCMP, I2L);
            });
        }
        method("farJump", code -> {
            Label far = new Label();
            code.visitVarInsn(ILOAD, 0);
            code.visitJumpInsn(IFLE, far);
            for (int i = 0; i < 6000; i++) code.visitIincInsn(0, 200 + i);
            code.visitLabel(far);
            code.visitVarInsn(ILOAD, 0);
            ops(code, I2L);
        });
        main.visitInsn(RETURN);
        main.visitMaxs(0, 0);
        Files.write(Path.of(args[0], "Rare.class"), CLASS.toByteArray());
    }
}
