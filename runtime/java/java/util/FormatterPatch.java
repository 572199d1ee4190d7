package java.util;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.format.Template;
import java.io.IOException;

/** The JDK's engine needs regular expressions, calendars and the locale providers, whatever it prints. */
@Patch(replacesInitializer = true)
public final class FormatterPatch {
    @Alias private IOException lastException;

    private FormatterPatch() {}

    /** Its class is not public. */
    public static IllegalFormatException badIndex(int index) {
        return new IllegalFormatArgumentIndexException(index);
    }

    @Replace
    public Formatter format(Locale locale, String format, Object... arguments) {
        Formatter self = (Formatter) (Object) this;
        IOException failure = Template.print(self, locale, format, arguments);
        lastException = failure == null ? lastException : failure;
        return self;
    }
}
