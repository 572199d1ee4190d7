package java.util.regex;

import cortado.annotation.Fold;
import cortado.annotation.Needs;
import cortado.runtime.Allocator;

/**
 * The two halves of each method that takes a regular expression. The compiler calls one of the first three, which
 * folds if the expression is a constant, and gives the result to the method here with the original's name.
 */
final class Prepared {
    private static final String SPECIAL = "\\^$.|?*+()[{";

    private Prepared() {}

    @Fold
    static Pattern pattern(String regex) {
        return Pattern.compile(regex);
    }

    @Fold
    @Needs(value = "computed-patterns", ifComputed = true)
    static Pattern withFlags(String regex, int flags) {
        return Pattern.compile(regex, flags);
    }

    /** A string of the one character that the expression stands for, or else a pattern. */
    @Fold
    static Object separator(String regex) {
        boolean isEscape = regex.length() == 2 && regex.charAt(0) == '\\';
        if (regex.length() == 1 || isEscape) {
            char unit = regex.charAt(regex.length() - 1);
            boolean isPlain = isEscape ? !isAlphanumeric(unit) : SPECIAL.indexOf(unit) < 0;
            if (isPlain && !Character.isSurrogate(unit)) {
                return regex.substring(regex.length() - 1);
            }
        }
        return Pattern.compile(regex);
    }

    /** Each call gives an object of its own. The nodes that they share never change. */
    static Pattern compile(Pattern pattern) {
        return (Pattern) Allocator.copy(pattern);
    }

    static boolean matches(String text, Pattern pattern) {
        return pattern.matcher(text).matches();
    }

    static String replaceAll(String text, Pattern pattern, String replacement) {
        return pattern.matcher(text).replaceAll(replacement);
    }

    static String replaceFirst(String text, Pattern pattern, String replacement) {
        return pattern.matcher(text).replaceFirst(replacement);
    }

    static String[] split(String text, Object separator, int limit) {
        return separator instanceof Pattern pattern ? pattern.split(text, limit)
                : splitAt(text, ((String) separator).charAt(0), limit);
    }

    /** With a limit of 0, the empty parts at the end are dropped. */
    private static String[] splitAt(String text, char separator, int limit) {
        int end = text.length();
        while (limit == 0 && end > 0 && text.charAt(end - 1) == separator) {
            end--;
        }
        int count = end > 0 || text.isEmpty() ? 1 : 0;
        int at = text.indexOf(separator);
        for (; at >= 0 && at < end && count != limit; at = text.indexOf(separator, at + 1)) {
            count++;
        }
        String[] parts = new String[count];
        for (int i = 0, start = 0; i < count; i++) {
            int stop = i == count - 1 ? end : text.indexOf(separator, start);
            parts[i] = text.substring(start, stop);
            start = stop + 1;
        }
        return parts;
    }

    private static boolean isAlphanumeric(char unit) {
        return unit >= '0' && unit <= '9' || unit >= 'A' && unit <= 'Z' || unit >= 'a' && unit <= 'z';
    }
}
