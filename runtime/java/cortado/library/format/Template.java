package cortado.library.format;

import java.io.IOException;
import java.util.Formatter;
import java.util.Locale;
import java.util.MissingFormatArgumentException;

/** Prints a format string. */
public final class Template {
    private Template() {}

    /** Gives the last failure of the destination, or null. A malformed string prints nothing. */
    public static IOException print(Formatter formatter, Locale locale, String format, Object[] arguments) {
        Appendable out = formatter.out();
        Specifier specifier = parse(format);
        IOException failure = null;
        for (int position = 0, ordinary = 0, last = -1; position < format.length(); ) {
            int start = position;
            try {
                if (specifier == null || position < specifier.start) {
                    position = specifier == null ? format.length() : specifier.start;
                    out.append(format, start, position);
                    continue;
                }
                Specifier current = specifier;
                position = current.end;
                specifier = current.next;
                Object argument = null;
                if (current.takesArgument()) {
                    last = current.has(Specifier.PREVIOUS) ? last : current.index > 0 ? current.index - 1 : ordinary++;
                    if (last < 0 || arguments != null && last >= arguments.length) {
                        throw new MissingFormatArgumentException(current.text());
                    }
                    argument = arguments == null ? null : arguments[last];
                }
                Conversions.print(formatter, current, argument, locale);
            } catch (IOException unwritable) {
                failure = unwritable;
            }
        }
        return failure;
    }

    /** The first of a list; null if there is none. */
    private static Specifier parse(String format) {
        Specifier first = null;
        Specifier last = null;
        for (int at = format.indexOf('%'); at >= 0; at = format.indexOf('%', last.end)) {
            Specifier found = new Specifier(format, at);
            last = last == null ? (first = found) : (last.next = found);
        }
        return first;
    }
}
