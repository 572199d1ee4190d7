// ASM writes a class with computed frames, reads it back, analyses it and prints it.
// ci: no
// jars: asm.jar asm-tree.jar asm-util.jar asm-analysis.jar
// debian: libasm-java
import static org.objectweb.asm.Opcodes.*;

import java.io.PrintWriter;
import java.util.Arrays;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.analysis.*;
import org.objectweb.asm.util.TraceClassVisitor;

public class AsmRewriter {
    public static void main(String[] args) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V17, ACC_PUBLIC, "Sum", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "upTo", "(I)J", null, null);
        Label loop = new Label(), done = new Label();
        code.visitLdcInsn(1L << 40);
        code.visitLabel(loop);
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFLE, done);
        code.visitVarInsn(ILOAD, 0);
        code.visitInsn(I2L);
        code.visitInsn(LADD);
        code.visitIincInsn(0, -1);
        code.visitJumpInsn(GOTO, loop);
        code.visitLabel(done);
        code.visitInsn(LRETURN);
        code.visitMaxs(0, 0);
        byte[] bytes = writer.toByteArray();
        ClassNode node = new ClassNode();
        new ClassReader(bytes).accept(node, 0);
        System.out.println(Arrays.hashCode(bytes) + " " + Arrays.toString(new Analyzer<>(new BasicVerifier()).analyze("Sum", node.methods.get(0))));
        node.accept(new TraceClassVisitor(new PrintWriter(System.out)));
    }
}
