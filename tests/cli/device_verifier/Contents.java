import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Code;
import cortado.runtime.classfile.Member;
import cortado.runtime.classfile.Opcodes;
import cortado.runtime.classfile.Pool;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.Arrays;

/** Prints what the device's reader finds in each class of a file, which has them after their lengths. */
public class Contents {
    private static final StringBuilder OUTPUT = new StringBuilder();

    public static void main(String[] args) throws IOException {
        DataInputStream input = new DataInputStream(new FileInputStream(args[0]));
        while (input.available() > 0) {
            print(ClassFile.read(input.readNBytes(input.readInt())));
        }
        System.out.print(OUTPUT);
    }

    private static void print(ClassFile file) {
        int signature = file.attribute("Signature");
        line(file.major, file.flags, file.name, file.superName, Arrays.toString(file.interfaces), file.sourceFile,
                file.nestHost, Arrays.toString(file.nestMembers),
                signature == 0 ? null : file.pool.utf8(file.u2(signature)));
        for (int[] bootstrap : file.bootstraps) {
            int method = file.pool.handleMember(bootstrap[0]);
            line(file.pool.handleKind(bootstrap[0]), file.pool.memberName(method), bootstrap.length - 1);
        }
        for (Member field : file.fields) {
            line(field.flags, field.name, field.descriptor, value(file.pool, field.constantValue));
        }
        for (Member method : file.methods) {
            line(method.flags, method.name, method.descriptor);
            Code code = method.code;
            if (code != null) {
                line(code.maxStack, code.maxLocals, code.length, code.handlers.length / 4);
                for (int pc = 0; pc < code.length; pc += Opcodes.length(file.bytes, code.start, pc)) {
                    line(pc, code.lineAt(pc));
                }
            }
        }
    }

    private static String value(Pool pool, int index) {
        return switch (pool.tag(index)) {
            case Pool.INTEGER, Pool.FLOAT -> Integer.toHexString(pool.intBits(index));
            case Pool.LONG, Pool.DOUBLE -> Long.toHexString(pool.longBits(index));
            case Pool.STRING -> {
                char[] units = pool.string(index).toCharArray();
                int[] numbers = new int[units.length];
                for (int i = 0; i < units.length; i++) {
                    numbers[i] = units[i];
                }
                yield Arrays.toString(numbers);
            }
            default -> null;
        };
    }

    private static void line(Object... words) {
        for (Object word : words) {
            OUTPUT.append(word).append(' ');
        }
        OUTPUT.setCharAt(OUTPUT.length() - 1, '\n');
    }
}
