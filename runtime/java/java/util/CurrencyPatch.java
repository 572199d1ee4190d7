package java.util;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.runtime.Build;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.security.PrivilegedAction;

/** Reads the table of currencies at build time, and no file of changes to it. */
@Patch
final class CurrencyPatch {
    private static final int COUNTRY_CODES = 26 * 26;

    @Alias static int formatVersion;
    @Alias static int dataVersion;
    @Alias static int[] mainTable;
    @Alias static List<?> specialCasesList;
    @Alias static List<?> otherCurrenciesList;

    @Alias
    private static native int[] readIntArray(DataInputStream data, int count);

    @Alias
    private static native List<?> readSpecialCases(DataInputStream data, int count);

    @Alias
    private static native List<?> readOtherCurrencies(DataInputStream data, int count);

    /** The initialiser's one action. */
    @Redirect("java.security.AccessController.doPrivileged")
    @Before(21)
    private static Object load(PrivilegedAction<?> unused) throws IOException {
        readTable();
        return null;
    }

    @Replace
    @Since(21)
    private static void initStatic() throws IOException {
        readTable();
    }

    private static void readTable() throws IOException {
        byte[] bytes = Build.jdkResource("java/util/currency.data");
        DataInputStream data = new DataInputStream(new ByteArrayInputStream(bytes, Integer.BYTES, bytes.length));
        formatVersion = data.readInt();
        dataVersion = data.readInt();
        mainTable = readIntArray(data, COUNTRY_CODES);
        specialCasesList = readSpecialCases(data, data.readInt());
        otherCurrenciesList = readOtherCurrencies(data, data.readInt());
    }

    /** The one pattern is that of a country's code. */
    @Redirect("java.lang.String.matches")
    private static boolean isTwoLetters(String country, String pattern) {
        return country.length() == 2 && isLetter(country.charAt(0)) && isLetter(country.charAt(1));
    }

    private static boolean isLetter(char unit) {
        return unit >= 'A' && unit <= 'Z' || unit >= 'a' && unit <= 'z';
    }
}
