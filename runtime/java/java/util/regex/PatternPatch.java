package java.util.regex;

import cortado.annotation.Alias;
import cortado.annotation.Has;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.library.Features;
import java.text.Normalizer;

/** Leaves out the tables of scripts, blocks, names and normal forms until a pattern needs them. */
@Patch
final class PatternPatch {
    @Alias
    private PatternPatch(String regex, int flags) {}

    @Alias
    @Needs(value = "computed-patterns", ifComputed = true)
    public static native Pattern compile(String regex);

    @Alias
    private static native String normalize(String regex);

    @Replace
    @Needs(value = "computed-patterns", ifComputed = true)
    public static Pattern compile(String regex, int flags) {
        if ((flags & Pattern.CANON_EQ) != 0) {
            needCanonicalForms();
        }
        return (Pattern) (Object) new PatternPatch(regex, flags);
    }

    @Redirect("java.util.regex.CharPredicates.forUnicodeScript")
    private static Pattern.CharPredicate script(String name) {
        if (!Features.USED.regexScripts && !hasComputedPatterns()) {
            throw leftOut();
        }
        return CharPredicates.forUnicodeScript(name);
    }

    @Redirect("java.util.regex.CharPredicates.forUnicodeBlock")
    private static Pattern.CharPredicate block(String name) {
        if (!Features.USED.regexBlocks && !hasComputedPatterns()) {
            throw leftOut();
        }
        return CharPredicates.forUnicodeBlock(name);
    }

    @Redirect("java.lang.Character.codePointOf")
    private static int namedCharacter(String name) {
        if (!Features.USED.regexNames) {
            throw leftOut();
        }
        return Character.codePointOf(name);
    }

    @Redirect("java.util.regex.Pattern.normalize")
    private static String withEquivalents(String regex) {
        if (!Features.USED.regexCanonical && !hasCanonicalForms()) {
            throw leftOut();
        }
        return normalize(regex);
    }

    static String normalizeInput(CharSequence text, Normalizer.Form form) {
        if (!Features.USED.regexCanonical && !hasCanonicalForms()) {
            throw leftOut();
        }
        return Normalizer.normalize(text, form);
    }

    private static RuntimeException leftOut() {
        return Features.leftOut("-Dcortado.with=regex-unicode");
    }

    @Needs("canonical-patterns")
    private static void needCanonicalForms() {}

    @Has("canonical-patterns")
    private static native boolean hasCanonicalForms();

    @Has("computed-patterns")
    private static native boolean hasComputedPatterns();
}
