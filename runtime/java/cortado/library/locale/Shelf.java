package cortado.library.locale;

import cortado.library.Catalogue;
import cortado.library.Packed;
import cortado.runtime.Build;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.function.Predicate;
import sun.util.locale.provider.LocaleProviderAdapter;
import sun.util.locale.provider.LocaleProviderAdapter.Type;
import sun.util.locale.provider.ResourceBundleBasedAdapter;
import sun.util.resources.OpenListResourceBundle;
import sun.util.resources.TimeZoneNamesBundle;

/** One kind of locale data, packed, for each of the program's locales. A shelf that nothing reads is left out. */
public final class Shelf extends Catalogue {
    private final String folder;
    private final String kind;
    private final Predicate<String> keys;
    private final Map<Locale, Packed> cldr = new HashMap<>();
    private final Map<Locale, Packed> compat = new HashMap<>();
    private final Follower follower = new Follower();

    /** The tables of break iterators, by their names in the bundles. */
    private final Map<String, byte[]> files = new HashMap<>();

    /** The bundles that have been made, by the tables that they and their parents have. */
    private final Map<List<Packed>, ResourceBundle> bundles = new HashMap<>();

    /** The folder is the package of the older data. CLDR's is in the one below. */
    public Shelf(String folder, String kind, Predicate<String> keys) {
        super(Selection.OPTION, Selection.CONTEXT);
        this.folder = folder;
        this.kind = kind;
        this.keys = keys;
        stock(follower.start());
    }

    /** The bundle for a locale, with its parents. */
    public synchronized ResourceBundle bundle(Type type, Locale locale) {
        Type source = type == Type.CLDR ? type : Type.JRE;
        List<Locale> lineage =
                ((ResourceBundleBasedAdapter) LocaleProviderAdapter.forType(source)).getCandidateLocales("", locale);
        List<Packed> tables = new ArrayList<>();
        ResourceBundle bundle = null;
        for (int i = lineage.size() - 1; i >= 0; i--) {
            Packed table = (source == Type.CLDR ? cldr : compat).get(lineage.get(i));
            if (table != null) {
                tables = new ArrayList<>(tables);
                tables.add(table);
                ResourceBundle known = bundles.get(tables);
                if (known == null) {
                    known = kind.equals("TimeZoneNames") ? new Zones(table, bundle) : new Plain(table, bundle);
                    bundles.put(tables, known);
                }
                bundle = known;
            }
        }
        return bundle;
    }

    public byte[] file(String name) {
        return files.get(name);
    }

    @Override
    protected void offer(String name) {
        stock(follower.offer(name));
    }

    @Override
    protected boolean require(String name) {
        stock(follower.require(name));
        return Selection.exists(name);
    }

    private void stock(List<Locale> locales) {
        for (Locale locale : locales) {
            put(cldr, locale, JdkBundles.contents(folder + ".cldr", kind, locale), null);
            Object[][] contents = JdkBundles.contents(folder, kind, locale);
            put(compat, locale, contents,
                    kind.equals("FormatData") ? JdkBundles.contents(folder, "JavaTimeSupplementary", locale) : null);
            if (contents != null && kind.equals("BreakIteratorInfo")) {
                stockFiles(JdkBundles.packageOf(folder, locale).replace('.', '/'), contents);
            }
        }
    }

    /** Of two entries with one key the later counts, so the supplement goes first. */
    private void put(Map<Locale, Packed> tables, Locale locale, Object[][] contents, Object[][] supplement) {
        if (contents != null) {
            List<Object[]> entries = new ArrayList<>(supplement == null ? List.of() : Arrays.asList(supplement));
            entries.addAll(Arrays.asList(contents));
            entries.removeIf(entry -> !keys.test((String) entry[0]));
            tables.put(locale, new Packed(PackedTable.pack(entries)));
        }
    }

    private void stockFiles(String path, Object[][] contents) {
        for (Object[] entry : contents) {
            if (entry[1] instanceof String name) {
                files.put(name, Build.jdkResource(path + "/" + name));
            }
        }
    }

    private static final class Plain extends OpenListResourceBundle {
        private final Packed table;

        Plain(Packed table, ResourceBundle parent) {
            this.table = table;
            this.parent = parent;
        }

        @Override
        protected Object[][] getContents() {
            return PackedTable.unpack(table.unpack());
        }
    }

    private static final class Zones extends TimeZoneNamesBundle {
        private final Packed table;

        Zones(Packed table, ResourceBundle parent) {
            this.table = table;
            this.parent = parent;
        }

        @Override
        protected Object[][] getContents() {
            return PackedTable.unpack(table.unpack());
        }
    }
}
