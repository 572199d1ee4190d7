package cortado.library;

/**
 * The costly features of format strings and regular expressions. Each comes in when a string constant uses it, or is
 * its name, which is how {@code -Dcortado.with=NAME} works. Until then its field is a constant, and its code is dead.
 */
public final class Features extends Catalogue {
    public static final Features USED = new Features();

    public boolean formatDates;
    public boolean formatZoneNames;
    public boolean regexScripts;
    public boolean regexBlocks;
    public boolean regexNames;
    public boolean regexCanonical;

    private Features() {
        super(null, null);
    }

    /** The flag must be one constant, or its last word would count as a use. */
    public static RuntimeException leftOut(String flag) {
        return new UnsupportedOperationException("the program was built without this feature; build it with " + flag);
    }

    @Override
    protected void offer(String text) {
        for (int at = text.indexOf('%'); at >= 0; at = text.indexOf('%', at + 1)) {
            noteFormat(text, at + 1);
        }
        for (int at = text.indexOf('{'); at > 0; at = text.indexOf('{', at + 1)) {
            noteRegex(text, at);
        }
        switch (text) {
            case "format-dates" -> formatDates = formatZoneNames = true;
            case "regex-unicode" -> regexScripts = regexBlocks = regexNames = regexCanonical = true;
            default -> { }
        }
    }

    private void noteFormat(String text, int at) {
        while (at < text.length() && "0123456789$<-".indexOf(text.charAt(at)) >= 0) {
            at++;
        }
        if (at + 1 < text.length() && (text.charAt(at) == 't' || text.charAt(at) == 'T')) {
            formatDates = true;
            formatZoneNames |= text.charAt(at + 1) == 'Z' || text.charAt(at + 1) == 'c';
        }
    }

    private void noteRegex(String text, int brace) {
        regexNames |= text.startsWith("\\N", brace - 2);
        if (text.startsWith("\\p", brace - 2) || text.startsWith("\\P", brace - 2)) {
            String property = text.substring(brace + 1, Math.max(text.indexOf('}', brace), brace + 1));
            int initial = property.indexOf('=') > 0 ? property.charAt(0) | 'a' - 'A' : 0;
            regexScripts |= property.startsWith("Is") || initial == 's';
            regexBlocks |= property.startsWith("In") || initial == 'b';
        }
    }
}
