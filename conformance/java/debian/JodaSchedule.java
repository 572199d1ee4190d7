// Joda-Time reads its own zone files, and computes across changes of the clock and calendars.
// ci: no
// jars: joda-time.jar
// debian: libjoda-time-java
import java.util.Locale;
import org.joda.time.*;
import org.joda.time.chrono.CopticChronology;
import org.joda.time.format.*;

public class JodaSchedule {
    public static void main(String[] args) {
        DateTime start = ISODateTimeFormat.dateTimeParser().withZone(DateTimeZone.forID("Europe/Madrid")).parseDateTime("2021-03-27T02:30");
        for (String zone : new String[] {"America/Sao_Paulo", "Asia/Kathmandu", "Australia/Lord_Howe"}) {
            System.out.println(start.plusHours(30).withZone(DateTimeZone.forID(zone)));
        }
        DateTime end = start.plusMonths(14).dayOfMonth().withMaximumValue();
        System.out.println(DateTimeFormat.forPattern("EEEE d MMMM yyyy, 'week' w").withLocale(Locale.US).print(end));
        System.out.println(PeriodFormat.wordBased(Locale.ENGLISH).print(new Period(start, end)) + " " + Days.daysBetween(start, end));
        System.out.println(end.withChronology(CopticChronology.getInstanceUTC()));
    }
}
