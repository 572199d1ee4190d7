package java.lang;

import java.util.Locale;

/**
 * The case mappings that depend on the neighbouring characters or on the language, from Unicode's
 * SpecialCasing.txt. The JDK's class of this name needs break iterators and normalisation tables.
 */
final class ConditionalSpecialCasing {
    private static final char DOT_ABOVE = '\u0307';
    private static final char CAPITAL_DOTTED_I = '\u0130';
    private static final char CAPITAL_SIGMA = '\u03a3';
    private static final String SOFT_DOTTED = "ij\u012f\u0268\u0456\u0458\u1d62\u1e2d\u1ecb\u2071";

    /** The ranges from U+0300 to U+036F of the marks that go above a letter: those of combining class 230. */
    private static final String ABOVE =
            "\u0300\u0314\u033d\u0344\u0346\u0346\u034a\u034c\u0350\u0352\u0357\u0357\u035b\u035b\u0363\u036f";

    private ConditionalSpecialCasing() {}

    static int toLowerCaseEx(String text, int index, Locale locale) {
        String special = lowerCase(text, index, locale.getLanguage());
        return special == null ? Character.toLowerCase(text.codePointAt(index)) : single(special);
    }

    static int toUpperCaseEx(String text, int index, Locale locale) {
        String special = upperCase(text, index, locale.getLanguage());
        return special == null ? Character.toUpperCaseEx(text.codePointAt(index)) : single(special);
    }

    static char[] toLowerCaseCharArray(String text, int index, Locale locale) {
        return lowerCase(text, index, locale.getLanguage()).toCharArray();
    }

    static char[] toUpperCaseCharArray(String text, int index, Locale locale) {
        String special = upperCase(text, index, locale.getLanguage());
        return special == null ? Character.toUpperCaseCharArray(text.codePointAt(index)) : special.toCharArray();
    }

    /** {@code Character.ERROR} makes the caller ask again, for an array. */
    private static int single(String mapping) {
        return mapping.length() == 1 ? mapping.charAt(0) : Character.ERROR;
    }

    /** Null if the ordinary mapping applies. */
    private static String lowerCase(String text, int index, String language) {
        char unit = text.charAt(index);
        if (unit == CAPITAL_SIGMA) {
            return hasCasedLetter(text, index, -1) && !hasCasedLetter(text, index, 1) ? "\u03c2" : null;
        }
        if (unit == CAPITAL_DOTTED_I) {
            return isTurkic(language) ? "i" : "i\u0307";
        }
        if (isTurkic(language)) {
            if (unit == 'I' && neighbour(text, index, 1) != DOT_ABOVE) {
                return "\u0131";
            }
            return unit == DOT_ABOVE && neighbour(text, index, -1) == 'I' ? "" : null;
        }
        // A Lithuanian i keeps its dot under an accent.
        return !language.equals("lt") ? null : switch (unit) {
            case 'I', 'J', '\u012e' -> isAbove(neighbour(text, index, 1)) ? Character.toLowerCase(unit) + "\u0307" : null;
            case '\u00cc' -> "i\u0307\u0300";
            case '\u00cd' -> "i\u0307\u0301";
            case '\u0128' -> "i\u0307\u0303";
            default -> null;
        };
    }

    private static String upperCase(String text, int index, String language) {
        char unit = text.charAt(index);
        if (unit == DOT_ABOVE && language.equals("lt")) {
            return SOFT_DOTTED.indexOf(neighbour(text, index, -1)) >= 0 ? "" : null;
        }
        return unit == 'i' && isTurkic(language) ? "\u0130" : null;
    }

    private static boolean isTurkic(String language) {
        return language.equals("tr") || language.equals("az");
    }

    /** The nearest character in one direction that is a base or a mark above; 0 if there is none. */
    private static char neighbour(String text, int index, int step) {
        for (int i = index + step; i >= 0 && i < text.length(); i += step) {
            char unit = text.charAt(i);
            // The grapheme joiner counts as a base. So do the marks of other blocks, which go with other scripts.
            if (isAbove(unit) || unit == '\u034f' || unit < '\u0300' || unit > '\u036f') {
                return unit;
            }
        }
        return 0;
    }

    private static boolean isAbove(char unit) {
        for (int i = 0; i < ABOVE.length(); i += 2) {
            if (unit >= ABOVE.charAt(i) && unit <= ABOVE.charAt(i + 1)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the word has a letter with case on one side of the letter at {@code index}. */
    private static boolean hasCasedLetter(String text, int index, int step) {
        boolean afterLetter = true;
        boolean needsLetter = false;
        for (int i = index + step; i >= 0 && i < text.length(); i += step) {
            int codePoint = Character.isLowSurrogate(text.charAt(i)) ? text.codePointBefore(i + 1) : text.codePointAt(i);
            int type = Character.getType(codePoint);
            if (Character.isLowerCase(codePoint) || Character.isUpperCase(codePoint)
                    || type == Character.TITLECASE_LETTER) {
                return true;
            } else if (Character.isLetter(codePoint) && !Character.isIdeographic(codePoint)) {
                afterLetter = true;
                needsLetter = false;
            } else if (Character.isDigit(codePoint) && !needsLetter) {
                afterLetter = false;
            } else if (joinsLetters(codePoint, type) && afterLetter) {
                afterLetter = false;
                needsLetter = true;
            } else if (type != Character.FORMAT && type != Character.NON_SPACING_MARK
                    && type != Character.ENCLOSING_MARK && type != Character.COMBINING_SPACING_MARK) {
                return false;
            }
        }
        return false;
    }

    /** Whether it is punctuation that does not end a word if it stands between two letters. */
    private static boolean joinsLetters(int codePoint, int type) {
        return type == Character.DASH_PUNCTUATION || type == Character.CONNECTOR_PUNCTUATION
                || "'\".\u2027".indexOf(codePoint) >= 0;
    }
}
