package cortado.runtime.classfile;

import cortado.runtime.Texts;

/** Names, and the descriptors of fields and methods (JVMS 4.2, 4.3). The public methods take only well-formed ones. */
public final class Descriptors {
    public static final String OBJECT = "java/lang/Object";
    public static final String CONSTRUCTOR = "<init>";
    public static final String INITIALIZER = "<clinit>";
    public static final int MOST_DIMENSIONS = 255;

    private Descriptors() {}

    public static boolean isMethod(String descriptor) {
        return descriptor.charAt(0) == '(';
    }

    /** Whether the name of a class, or a field's descriptor, is that of an array. */
    public static boolean isArray(String name) {
        return name.charAt(0) == '[';
    }

    public static int dimensions(String name) {
        int count = 0;
        while (name.charAt(count) == '[') {
            count++;
        }
        return count;
    }

    /** The index after the type that starts at {@code at}. A method's first parameter is at 1. */
    public static int skip(String descriptor, int at) {
        while (descriptor.charAt(at) == '[') {
            at++;
        }
        return (descriptor.charAt(at) == 'L' ? Strings.find(descriptor, ';', at) : at) + 1;
    }

    /** The index of a method's result. A search for the parenthesis would not do, as a class's name may have one. */
    public static int result(String descriptor) {
        int at = 1;
        while (descriptor.charAt(at) != ')') {
            at = skip(descriptor, at);
        }
        return at + 1;
    }

    /** Whether the type that starts with this character is a class or an array. */
    public static boolean isReference(char type) {
        return type == 'L' || type == '[';
    }

    /** How many slots a value takes whose type starts with this character. */
    public static int slots(char type) {
        return type == 'J' || type == 'D' ? 2 : type == 'V' ? 0 : 1;
    }

    /** How many slots a method's parameters take, without the receiver. */
    public static int parameterSlots(String descriptor) {
        int slots = 0;
        for (int at = 1; descriptor.charAt(at) != ')'; at = skip(descriptor, at)) {
            slots += slots(descriptor.charAt(at));
        }
        return slots;
    }

    /** The name of the class or array whose descriptor starts at {@code at}. */
    public static String className(String descriptor, int at) {
        int end = skip(descriptor, at);
        return descriptor.charAt(at) == 'L' ? descriptor.substring(at + 1, end - 1) : descriptor.substring(at, end);
    }

    /** The name of the array whose elements are of this class or array. */
    public static String arrayOf(String name) {
        return isArray(name) ? "[".concat(name) : Texts.join("[L", name, ";");
    }

    /** Whether a part of the text is a name with none of the {@code banned}, or several with slashes between them. */
    static boolean isName(String text, int start, int end, String banned) {
        char last = '/';
        for (int at = start; at < end; at++) {
            char next = text.charAt(at);
            if (next == '.' || next == ';' || next == '[' || next == '/' && last == '/' || Strings.has(banned, next)) {
                return false;
            }
            last = next;
        }
        return last != '/';
    }

    /** This one takes any text. */
    public static boolean isFieldType(String text) {
        return endOfType(text, 0) == text.length();
    }

    static boolean isMethodType(String text) {
        int at = charAt(text, 0) == '(' ? 1 : -1;
        while (at > 0 && charAt(text, at) != ')') {
            at = endOfType(text, at);
        }
        return at > 0 && (charAt(text, at + 1) == 'V' ? at + 2 : endOfType(text, at + 1)) == text.length();
    }

    /** As {@link #skip}, but for any text: -1 if no type starts there. */
    private static int endOfType(String text, int start) {
        int at = start;
        while (charAt(text, at) == '[' && at - start < MOST_DIMENSIONS) {
            at++;
        }
        if (charAt(text, at) != 'L') {
            return Strings.has("ZBCSIJFD", charAt(text, at)) ? at + 1 : -1;
        }
        int end = Strings.find(text, ';', at);
        return isName(text, at + 1, end, "") ? end + 1 : -1;
    }

    static char charAt(String text, int at) {
        return at < text.length() ? text.charAt(at) : 0;
    }
}
