package cortado.library.format;

import cortado.library.Features;
import java.io.IOException;
import java.util.Formattable;
import java.util.Formatter;
import java.util.IllegalFormatCodePointException;
import java.util.Locale;

/** Prints one argument. The code for a kind of argument is dead unless the program has instances of it. */
final class Conversions {
    private Conversions() {}

    static void print(Formatter formatter, Specifier specifier, Object argument, Locale locale) throws IOException {
        Appendable out = formatter.out();
        char conversion = specifier.isDate ? 't' : specifier.conversion;
        if (conversion == 's' && argument instanceof Formattable own) {
            Formatter localized = formatter.locale() == locale ? formatter : new Formatter(out, locale);
            own.formatTo(localized, specifier.flags, specifier.width, specifier.precision);
        } else if (argument != null && "doxefga".indexOf(conversion) >= 0) {
            pad(out, specifier, new Numeral(specifier, locale).of(argument));
        } else {
            String text = text(specifier, conversion, argument, locale);
            if (specifier.precision >= 0 && specifier.precision < text.length()) {
                text = text.substring(0, specifier.precision);
            }
            pad(out, specifier, specifier.has(Specifier.UPPER) ? text.toUpperCase(orDefault(locale)) : text);
        }
    }

    static Locale orDefault(Locale locale) {
        return locale == null ? Locale.getDefault(Locale.Category.FORMAT) : locale;
    }

    private static String text(Specifier specifier, char conversion, Object argument, Locale locale) {
        specifier.refuse(conversion == 's' ? Specifier.ALTERNATE : 0);
        if (conversion == 'b') {
            return String.valueOf(argument instanceof Boolean truth ? truth.booleanValue() : argument != null);
        }
        if (argument == null) {
            return conversion == 'n' ? System.lineSeparator() : conversion == '%' ? "%" : "null";
        }
        return switch (conversion) {
            case 's' -> argument.toString();
            case 'h' -> Integer.toHexString(argument.hashCode());
            case 'c' -> character(specifier, argument);
            default -> date(specifier, argument, locale);
        };
    }

    private static String character(Specifier specifier, Object argument) {
        if (argument instanceof Character unit) {
            return unit.toString();
        }
        if (!(argument instanceof Integer || argument instanceof Short || argument instanceof Byte)) {
            throw specifier.misfit(argument);
        }
        int codePoint = ((Number) argument).intValue();
        if (!Character.isValidCodePoint(codePoint)) {
            throw new IllegalFormatCodePointException(codePoint);
        }
        return Character.toString(codePoint);
    }

    private static String date(Specifier specifier, Object argument, Locale locale) {
        if (!Features.USED.formatDates) {
            throw Features.leftOut("-Dcortado.with=format-dates");
        }
        return Moment.of(specifier, argument, locale).part(specifier.conversion);
    }

    private static void pad(Appendable out, Specifier specifier, String text) throws IOException {
        boolean padsAfter = specifier.has(Specifier.LEFT);
        if (padsAfter) {
            out.append(text);
        }
        for (int length = specifier.width < 0 ? 0 : text.length(); length < specifier.width; length++) {
            out.append(' ');
        }
        if (!padsAfter) {
            out.append(text);
        }
    }
}
