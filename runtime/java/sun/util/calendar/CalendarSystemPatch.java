package sun.util.calendar;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

/** Finds the three calendars with no reflection. */
@Patch
final class CalendarSystemPatch {
    @Replace
    public static CalendarSystem forName(String name) {
        return switch (name) {
            case "gregorian" -> CalendarSystem.getGregorianCalendar();
            case "julian" -> Others.JULIAN;
            case "japanese" -> Others.JAPANESE;
            default -> null;
        };
    }

    private static final class Others {
        static final CalendarSystem JULIAN = new JulianCalendar();
        static final CalendarSystem JAPANESE = LocalGregorianCalendar.getLocalGregorianCalendar("japanese");
    }
}
