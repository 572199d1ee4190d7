package cortado.runtime.vm;

import cortado.runtime.classfile.Pool;

/** The call site that joins strings. */
final class Concatenation extends Routine {
    // What stands for an argument in a recipe, and what for a constant.
    private static final char ARGUMENT = 1;
    private static final char CONSTANT = 2;

    /** The text before each argument, and that after the last. */
    private final String[] texts;

    private final Printer[] printers;

    Concatenation(Links links, String descriptor, int[] bootstrap) {
        super(descriptor);
        Pool pool = links.file.pool;
        String[] types = Kinds.parameters(descriptor, 0);
        printers = new Printer[types.length];
        texts = new String[types.length + 1];
        String recipe = bootstrap.length > 1 ? pool.string(bootstrap[1]) : null;
        StringBuilder text = new StringBuilder();
        int count = 0;
        for (int at = 0, constant = 2; at < (recipe == null ? types.length : recipe.length()); at++) {
            char next = recipe == null ? ARGUMENT : recipe.charAt(at);
            if (next == ARGUMENT) {
                printers[count] = new Printer(links.linker, types[count].charAt(0));
                texts[count++] = text.toString();
                text = new StringBuilder();
            } else if (next == CONSTANT) {
                text.append(pool.string(bootstrap[constant++]));
            } else {
                text.append(next);
            }
        }
        texts[count] = text.toString();
        Class<?> wanted = links.linker.namespace.ofType(Kinds.result(descriptor), 0);
        Sites.require(count == types.length && wanted.isSupertypeOf(String.class));
    }

    @Override
    void run(Stack stack, int base) {
        StringBuilder text = new StringBuilder();
        for (int i = 0, at = base; i < printers.length; i++) {
            at = printers[i].print(text.append(texts[i]), stack, at);
        }
        give(stack, base, text.append(texts[printers.length]).toString());
    }
}
