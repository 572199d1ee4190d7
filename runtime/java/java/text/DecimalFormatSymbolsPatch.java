package java.text;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class DecimalFormatSymbolsPatch {
    /** Needs no stream and no table: the only formatting characters in a symbol are marks of direction. */
    @Replace
    private char findNonFormatChar(String symbol, char fallback) {
        for (char unit : symbol.toCharArray()) {
            if (unit != '\u061c' && (unit < '\u200b' || unit > '\u200f') && (unit < '\u202a' || unit > '\u202e')) {
                return unit;
            }
        }
        return fallback;
    }
}
