package cortado.library.locale;

/** Fills in the patterns of locale data, for which the JDK uses MessageFormat and so all of java.text. */
public final class Placeholders {
    private Placeholders() {}

    /** As {@code MessageFormat.format}, for strings and placeholders with one digit. */
    public static String fill(String pattern, Object[] values) {
        StringBuilder text = new StringBuilder();
        boolean isQuoted = false;
        for (int i = 0; i < pattern.length(); i++) {
            if (pattern.startsWith("''", i)) {
                text.append(pattern.charAt(++i));
            } else if (pattern.charAt(i) == '\'') {
                isQuoted = !isQuoted;
            } else if (pattern.charAt(i) == '{' && !isQuoted) {
                text.append((String) values[pattern.charAt(i + 1) - '0']);
                i += 2;
            } else {
                text.append(pattern.charAt(i));
            }
        }
        return text.toString();
    }
}
