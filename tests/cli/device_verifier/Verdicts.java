import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Member;
import cortado.runtime.verify.Hierarchy;
import cortado.runtime.verify.Verifier;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Gives the verdicts of the device's verifier on the classes that standard input sends.
 *
 * <p>A case is a name and a file, each after its length. It gets a line: "ok", or the error. Before that come
 * questions: a line of "?" and the UTF-16 units of a name in hexadecimal asks for that class's file, whose length is -1
 * if there is none. An empty name ends the run.
 */
public class Verdicts implements Hierarchy {
    private static final DataInputStream INPUT = new DataInputStream(System.in);
    /** A class whose supertypes are being loaded has null. */
    private static final Map<String, ClassFile> LOADED = new HashMap<>();

    private final ClassFile own;

    private Verdicts(ClassFile own) {
        this.own = own;
    }

    public static void main(String[] args) throws IOException {
        for (String name; !(name = INPUT.readUTF()).isEmpty(); LOADED.clear()) {
            String verdict = "ok";
            try {
                ClassFile file = define(name, receive());
                Verifier.checkCode(file, new Verdicts(file));
            } catch (LinkageError error) {
                verdict = error.toString().replace('\n', ' ');
            }
            System.out.println(verdict);
        }
    }

    private static byte[] receive() {
        try {
            int length = INPUT.readInt();
            if (length < 0) {
                return null;
            }
            byte[] bytes = new byte[length];
            INPUT.readFully(bytes);
            return bytes;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static ClassFile define(String name, byte[] bytes) {
        ClassFile file = bytes == null ? null : ClassFile.read(bytes);
        if (file == null || !file.name.equals(name)) {
            throw new NoClassDefFoundError(name);
        }
        LOADED.put(name, null);
        Verifier.checkSupertypes(file, new Verdicts(file));
        LOADED.put(name, file);
        return file;
    }

    private ClassFile load(String name) {
        if (name.equals(own.name) || name.startsWith("[")) {
            throw new AssertionError("the verifier asks about " + name);
        }
        if (!LOADED.containsKey(name)) {
            StringBuilder question = new StringBuilder("?");
            for (char unit : name.toCharArray()) {
                question.append(' ').append(Integer.toHexString(unit));
            }
            System.out.println(question);
            return define(name, receive());
        }
        if (LOADED.get(name) == null) {
            throw new ClassCircularityError(name);
        }
        return LOADED.get(name);
    }

    @Override
    public int flags(String name) {
        return load(name).flags;
    }

    @Override
    public String superName(String name) {
        return load(name).superName;
    }

    @Override
    public int memberFlags(String name, String memberName, String descriptor) {
        Member member = load(name).member(memberName, descriptor);
        return member == null ? ABSENT : member.flags;
    }

    @Override
    public boolean isInSamePackage(String name) {
        int length = name.lastIndexOf('/') + 1;
        return length == own.name.lastIndexOf('/') + 1 && name.regionMatches(0, own.name, 0, length);
    }

    @Override
    public boolean isSealed(String name) {
        return load(name).permitted != null;
    }

    @Override
    public boolean permits(String name, String subclass) {
        return Arrays.asList(load(name).permitted).contains(subclass);
    }
}
