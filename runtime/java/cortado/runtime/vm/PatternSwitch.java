package cortado.runtime.vm;

import cortado.runtime.Switches;
import cortado.runtime.classfile.Pool;
import cortado.runtime.classfile.Strings;

/**
 * The call site that gives the first label, from a given one on, that an object matches. It gives -1 for null, and the
 * count of the labels if none matches.
 */
final class PatternSwitch extends Routine {
    // A label has a class, a text or both; or else it is a number.
    private final Class<?>[] types;
    private final String[] texts;
    private final int[] numbers;

    PatternSwitch(Links links, String descriptor, int[] bootstrap) {
        super(descriptor);
        Pool pool = links.file.pool;
        Sites.require(kinds.length == 2 && kinds[0] == Kinds.REFERENCE && descriptor.endsWith(";I)I"));
        boolean isOnEnum = pool.memberName(pool.handleMember(bootstrap[0])).equals("enumSwitch");
        types = new Class<?>[bootstrap.length - 1];
        texts = new String[types.length];
        numbers = new int[types.length];
        for (int i = 0; i < types.length; i++) {
            int label = bootstrap[1 + i];
            switch (pool.tag(label)) {
                case Pool.CLASS -> types[i] = links.type(label);
                case Pool.STRING -> {
                    types[i] = isOnEnum ? Object.class : null;
                    texts[i] = pool.string(label);
                }
                // It is EnumDesc.of(ClassDesc.of(class), name).
                case Pool.DYNAMIC -> {
                    int[] constant = Sites.bootstrapOf(links, label);
                    String className = pool.string(Sites.bootstrapOf(links, constant[2])[2]);
                    types[i] = links.linker.type(Strings.slashed(className));
                    texts[i] = pool.string(constant[3]);
                }
                default -> numbers[i] = pool.intBits(label);
            }
        }
    }

    @Override
    void run(Stack stack, int base) {
        Object target = stack.references[base];
        int label = stack.ints[base + 1];
        while (target != null && label < types.length && !matches(target, label)) {
            label++;
        }
        stack.references[base] = null;
        stack.ints[base] = target == null ? -1 : label;
    }

    private boolean matches(Object target, int label) {
        if (types[label] != null) {
            return types[label].isInstance(target) && (texts[label] == null || Switches.isNamed(target, texts[label]));
        }
        return texts[label] != null ? Switches.isText(target, texts[label]) : Switches.isNumber(target, numbers[label]);
    }
}
