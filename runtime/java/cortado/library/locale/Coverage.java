package cortado.library.locale;

import cortado.library.Catalogue;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What the JDK's adapters ask about locales, cut down to those that the program has. */
public final class Coverage extends Catalogue {
    private static final String CLDR = "CLDR";
    private static final List<String> KINDS = List.of(CLDR, "AvailableLocales", "FormatData", "CollationData",
            "TimeZoneNames", "LocaleNames", "CurrencyNames", "CalendarData");

    public static final Coverage INCLUDED = new Coverage();

    /** Tags between spaces: those of CLDR, and those of each kind of the older data. */
    private final Map<String, String> tags = new HashMap<>();

    /** The same for the whole JDK. */
    private final Map<String, String> allTags = new HashMap<>();

    private final Map<Locale, Locale> aliases = new HashMap<>();
    private final Map<Locale, Locale> parents = new HashMap<>();
    private final Follower follower = new Follower();

    private Coverage() {
        super(Selection.OPTION, Selection.CONTEXT);
        for (String kind : KINDS) {
            tags.put(kind, "");
            allTags.put(kind, kind.equals(CLDR) ? Selection.cldrTags() : Selection.compatTags(kind));
        }
        cover(follower.start());
    }

    public String cldrTags() {
        return compatTags(CLDR);
    }

    public String compatTags(String kind) {
        return tags.getOrDefault(kind, "");
    }

    /** The locale that CLDR has in the place of this one, or else itself. */
    public Locale resolve(Locale locale) {
        return aliases.getOrDefault(locale, locale);
    }

    /** Null if it is the locale with its last subtag dropped. */
    public Locale irregularParent(Locale locale) {
        return parents.get(locale);
    }

    @Override
    protected void offer(String name) {
        cover(follower.offer(name));
    }

    @Override
    protected boolean require(String name) {
        cover(follower.require(name));
        return Selection.exists(name);
    }

    private void cover(List<Locale> locales) {
        for (Locale locale : locales) {
            String tag = Selection.tagOf(locale);
            for (Map.Entry<String, String> kind : tags.entrySet()) {
                if (!tag.isEmpty() && allTags.get(kind.getKey()).contains(" " + tag + " ")) {
                    kind.setValue(kind.getValue() + " " + tag);
                }
            }
            if (Selection.alias(tag) != null) {
                aliases.put(locale, Locale.forLanguageTag(Selection.alias(tag)));
            }
            if (Selection.irregularParent(tag) != null) {
                parents.put(locale, Selection.irregularParent(tag));
            }
        }
    }
}
