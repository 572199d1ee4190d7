package cortado.library.locale;

import cortado.runtime.Build;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import sun.util.cldr.CLDRBaseLocaleDataMetaInfo;
import sun.util.locale.provider.BaseLocaleDataMetaInfo;
import sun.util.locale.provider.LocaleDataMetaInfo;

/**
 * Works out at build time which of the JDK's locales a program has.
 *
 * <p>A locale is often put together from several constants, so it is chosen once its language, region and variant
 * have each been named. Any script goes with them. What it inherits from, or stands for, is named with it.
 */
final class Selection {
    /** The class that the application must use for its constants to count. */
    static final String CONTEXT = "java/util/Locale";

    static final String OPTION = "locales";
    static final CLDRBaseLocaleDataMetaInfo CLDR = new CLDRBaseLocaleDataMetaInfo();

    /** In the order that they were chosen. */
    static final List<Locale> LOCALES = new ArrayList<>(List.of(Locale.ROOT));

    private static final LocaleDataMetaInfo MORE_CLDR =
            metaInfo("sun.util.resources.cldr.provider.CLDRLocaleDataMetaInfo");
    private static final LocaleDataMetaInfo MORE_COMPAT =
            metaInfo("sun.util.resources.provider.NonBaseLocaleDataMetaInfo");
    private static final String ALL_TAGS = cldrTags() + compatTags("AvailableLocales");
    private static final int LONGEST_TAG = 60;

    private static final Set<String> SUBTAGS = new HashSet<>();

    /** The tags of the languages that have been named, until they are chosen. */
    private static final List<String> WAITING = new ArrayList<>();

    static final int ALWAYS_CHOSEN;

    static {
        offer("en-US");
        ALWAYS_CHOSEN = LOCALES.size();
    }

    private Selection() {}

    /** With a space on each side of each. */
    static String cldrTags() {
        return spaced(CLDR.availableLanguageTags("AvailableLocales"), MORE_CLDR, "AvailableLocales");
    }

    /** Those of the JDK's older data for one kind of bundle. */
    static String compatTags(String kind) {
        return spaced(BaseLocaleDataMetaInfo.getSupportedLocaleString(kind), MORE_COMPAT, kind);
    }

    /** A name from the command line. A language alone stands for all its regions. */
    static void require(String name) {
        String language = name.substring(0, endOfSubtag(name, 0));
        offer(name);
        for (String tag : name.equals(language) ? new ArrayList<>(WAITING) : List.<String>of()) {
            if (tag.startsWith(language + "-")) {
                offer(tag);
            }
        }
    }

    /** Whether the JDK has the language of a tag. */
    static boolean exists(String tag) {
        String language = tag.substring(0, endOfSubtag(tag, 0));
        return !language.isEmpty() && (ALL_TAGS.contains(" " + language + " ") || alias(language) != null);
    }

    /** Any constant, or the name of a field of {@link Locale}. */
    static void offer(String name) {
        String tag = tagOfField(name);
        String first = tag.substring(0, endOfSubtag(tag, 0));
        if (tag.length() > LONGEST_TAG || !first.equals(tag) && (first.length() > 3 || !exists(first))) {
            return;
        }
        boolean isNews = false;
        for (int start = 0, end; start < tag.length(); start = end + 1) {
            end = endOfSubtag(tag, start);
            isNews |= addSubtag(tag.substring(start, end));
        }
        for (int i = 0; isNews && i < WAITING.size(); i++) {
            if (isNamed(WAITING.get(i))) {
                choose(WAITING.remove(i));
                i = -1;
            }
        }
    }

    static String tagOf(Locale locale) {
        String tag = locale.getLanguage();
        for (String subtag : new String[] {locale.getScript(), locale.getCountry(), locale.getVariant()}) {
            tag = subtag.isEmpty() ? tag : tag + "-" + subtag;
        }
        return tag;
    }

    /** Unlike {@link Locale#forLanguageTag}, it takes the JDK's own variants of two letters. */
    @SuppressWarnings("deprecation")
    static Locale localeOf(String tag) {
        String[] subtags = tag.split("-");
        boolean isIllFormed = subtags.length == 3 && subtags[1].length() == 2 && subtags[2].length() == 2;
        return isIllFormed ? new Locale(subtags[0], subtags[1], subtags[2]) : Locale.forLanguageTag(tag);
    }

    /** The tag that CLDR puts in the place of another; null if there is none. */
    static String alias(String tag) {
        return CLDR.getLanguageAliasMap().get(tag);
    }

    /** What a locale inherits from in CLDR, if that is not the locale with its last subtag dropped; else null. */
    static Locale irregularParent(String tag) {
        for (Map.Entry<Locale, String[]> family : CLDR.parentLocales().entrySet()) {
            if (Arrays.binarySearch(family.getValue(), tag) > 0) {
                return family.getKey();
            }
        }
        return null;
    }

    private static boolean addSubtag(String subtag) {
        if (subtag.isEmpty() || subtag.length() > 8 || !SUBTAGS.add(subtag)) {
            return false;
        }
        if (subtag.length() > 3 || subtag.charAt(0) < 'a') {
            return true;
        }
        for (int at = ALL_TAGS.indexOf(" " + subtag); at >= 0; at = ALL_TAGS.indexOf(" " + subtag, at + 1)) {
            String tag = ALL_TAGS.substring(at + 1, ALL_TAGS.indexOf(' ', at + 1));
            if (endOfSubtag(tag, 0) == subtag.length() && !WAITING.contains(tag)) {
                WAITING.add(tag);
            }
        }
        // The JDK takes these for other languages. The old code of Indonesian is too common a word to count.
        switch (subtag) {
            case "iw" -> addSubtag("he");
            case "ji" -> addSubtag("yi");
            case "no" -> addSubtag("nb");
            case "tl" -> addSubtag("fil");
            default -> { }
        }
        return true;
    }

    private static boolean isNamed(String tag) {
        for (int start = 0, end; start < tag.length(); start = end + 1) {
            end = endOfSubtag(tag, start);
            if (end - start != 4 && !SUBTAGS.contains(tag.substring(start, end))) {
                return false;
            }
        }
        return true;
    }

    private static void choose(String tag) {
        Locale locale = localeOf(tag);
        if (!LOCALES.contains(locale)) {
            LOCALES.add(locale);
        }
        Locale parent = irregularParent(tag);
        offer(parent == null ? "" : tagOf(parent));
        offer(alias(tag) == null ? "" : alias(tag));
    }

    private static int endOfSubtag(String tag, int start) {
        while (start < tag.length() && tag.charAt(start) != '-' && tag.charAt(start) != '_') {
            start++;
        }
        return start;
    }

    private static String tagOfField(String name) {
        return switch (name) {
            case "FRENCH" -> "fr";
            case "GERMAN" -> "de";
            case "ITALIAN" -> "it";
            case "JAPANESE" -> "ja";
            case "KOREAN" -> "ko";
            case "CHINESE" -> "zh";
            case "SIMPLIFIED_CHINESE", "CHINA", "PRC" -> "zh-CN";
            case "TRADITIONAL_CHINESE", "TAIWAN" -> "zh-TW";
            case "FRANCE" -> "fr-FR";
            case "GERMANY" -> "de-DE";
            case "ITALY" -> "it-IT";
            case "JAPAN" -> "ja-JP";
            case "KOREA" -> "ko-KR";
            case "UK" -> "en-GB";
            case "CANADA" -> "en-CA";
            case "CANADA_FRENCH" -> "fr-CA";
            default -> name;
        };
    }

    private static String spaced(String base, LocaleDataMetaInfo more, String kind) {
        return " " + base + " " + (more == null ? "" : more.availableLanguageTags(kind)) + " ";
    }

    /** Null if the JDK has no module of locale data. */
    private static LocaleDataMetaInfo metaInfo(String className) {
        return (LocaleDataMetaInfo) Build.instantiate(className);
    }
}
