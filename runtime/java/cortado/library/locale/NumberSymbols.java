package cortado.library.locale;

import cortado.library.Catalogue;
import java.text.DecimalFormat;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The little that a format string needs to know of a locale, without the locale providers. */
public final class NumberSymbols {
    private static final NumberSymbols NEUTRAL = new NumberSymbols(Locale.ROOT, '0', '.', ',', 3, null);
    private static final Table TABLE = new Table();

    public final char zero;
    public final char groupSeparator;

    /** 0 if digits are not grouped. */
    public final int groupSize;

    private final char point;
    private final Locale locale;
    private final NumberSymbols next;

    private NumberSymbols(Locale locale, char zero, char point, char groupSeparator, int groupSize,
            NumberSymbols next) {
        this.locale = locale;
        this.zero = zero;
        this.point = point;
        this.groupSeparator = groupSeparator;
        this.groupSize = groupSize;
        this.next = next;
    }

    /** Null stands for no localisation. */
    public static NumberSymbols of(Locale locale) {
        if (locale == null || locale == Locale.ROOT || locale == Locale.US || locale == Locale.ENGLISH) {
            return NEUTRAL;
        }
        Catalogue.requireRunTime();
        if (TABLE.hasOverrides && locale.hasExtensions()) {
            DecimalFormat format = (DecimalFormat) NumberFormat.getNumberInstance(locale);
            var symbols = format.getDecimalFormatSymbols();
            int groupSize = format.isGroupingUsed() ? format.getGroupingSize() : 0;
            return new NumberSymbols(locale, symbols.getZeroDigit(), symbols.getDecimalSeparator(),
                    symbols.getGroupingSeparator(), groupSize, null);
        }
        NumberSymbols best = NEUTRAL;
        for (NumberSymbols symbols = TABLE.first; symbols != null; symbols = symbols.next) {
            best = closeness(symbols.locale, locale) > closeness(best.locale, locale) ? symbols : best;
        }
        return best;
    }

    /** Changes an ASCII digit or point. */
    public char localize(char unit) {
        return unit == '.' ? point : unit >= '0' && unit <= '9' ? (char) (unit - '0' + zero) : unit;
    }

    /** Negative unless each part of the candidate is absent, or is that of the locale. */
    private static int closeness(Locale candidate, Locale locale) {
        return weigh(candidate.getLanguage(), locale.getLanguage(), 8)
                + weigh(candidate.getScript(), locale.getScript(), 4)
                + weigh(candidate.getCountry(), locale.getCountry(), 2)
                + weigh(candidate.getVariant(), locale.getVariant(), 1);
    }

    private static int weigh(String part, String wanted, int weight) {
        return part.isEmpty() ? 0 : part.equals(wanted) ? weight : -16;
    }

    private static final class Table extends Catalogue {
        NumberSymbols first;

        /** Whether a constant names an extension that changes the digits or the region. */
        boolean hasOverrides;

        private final Follower follower = new Follower();

        Table() {
            super(Selection.OPTION, Selection.CONTEXT);
            // These are neutral.
            follower.start();
        }

        @Override
        protected void offer(String name) {
            list(name, follower.offer(name));
        }

        @Override
        protected boolean require(String name) {
            list(name, follower.require(name));
            return Selection.exists(name);
        }

        private void list(String name, List<Locale> locales) {
            hasOverrides |= name.equals("nu") || name.equals("rg") || name.contains("nu-") || name.contains("rg-");
            for (Locale locale : locales) {
                first = new CldrNumbers(locale).symbols(first);
            }
        }
    }

    /** Reads the symbols at build time. */
    private static final class CldrNumbers {
        private final Locale locale;
        private final List<Object[][]> lineage = new ArrayList<>();

        CldrNumbers(Locale locale) {
            this.locale = locale;
            String tag = Selection.tagOf(locale);
            for (tag = Selection.alias(tag) == null ? tag : Selection.alias(tag); !tag.isEmpty(); ) {
                add(Selection.localeOf(tag));
                Locale parent = Selection.irregularParent(tag);
                tag = parent != null ? Selection.tagOf(parent) : tag.substring(0, Math.max(tag.lastIndexOf('-'), 0));
            }
            add(Locale.ROOT);
        }

        NumberSymbols symbols(NumberSymbols next) {
            String[] elements = strings("NumberElements");
            String pattern = strings("NumberPatterns")[0];
            int comma = pattern.lastIndexOf(',', pattern.indexOf('.'));
            int groupSize = comma < 0 ? 0 : pattern.indexOf('.') - comma - 1;
            // The one Thai variant has its digits from an extension.
            char zero = locale.getVariant().equals("TH") ? '\u0e50' : elements[4].charAt(0);
            return new NumberSymbols(locale, zero, elements[0].charAt(0), elements[1].charAt(0), groupSize, next);
        }

        private void add(Locale ancestor) {
            Object[][] contents = JdkBundles.contents("sun.text.resources.cldr", "FormatData", ancestor);
            if (contents != null) {
                lineage.add(contents);
            }
        }

        private String[] strings(String key) {
            Object ofSystem = find(find("DefaultNumberingSystem") + "." + key);
            return (String[]) (ofSystem != null ? ofSystem : find(key));
        }

        private Object find(String key) {
            for (Object[][] contents : lineage) {
                for (Object[] entry : contents) {
                    if (key.equals(entry[0])) {
                        return entry[1];
                    }
                }
            }
            return null;
        }
    }
}
