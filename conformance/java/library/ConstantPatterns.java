// Regular expressions that are compiled at build time must act like those that are computed.
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

public class ConstantPatterns {
    static Pattern digits() { return Pattern.compile("(?<number>\\d+)"); }

    static void show(String text, String[]... results) {
        System.out.println("[" + text + "] " + Arrays.deepToString(results) + " " + results[0].length);
    }

    public static void main(String[] args) {
        String comma = args.length == 0 ? new StringBuilder(",").toString() : args[0];
        for (String text : new String[] {"", ",", ",,", "a", "a,b", ",a,,b,,", "a.b|c,d", "é,世界,", "1 , 2,3"}) {
            for (int limit = -1; limit < 4; limit++) {
                show(text, text.split(",", limit), text.split(comma, limit), text.split("\\s*,\\s*", limit));
            }
            show(text, text.split(","), text.split("\\."), text.split("."), text.split("|"), text.split("\\d"), text.split(""));
            System.out.println(text.matches("[a-z,]*") + " " + text.replaceAll("(\\w),", "$1;") + " " + text.replaceFirst(",+", ""));
        }
        BiFunction<String, String, String[]> splitter = String::split;
        show("a:b", splitter.apply("a:b", ":"));

        Pattern first = digits(), second = digits();
        var matcher = second.matcher("x42");
        System.out.println((first == second) + " " + first + " " + (matcher.pattern() == second) + " " + matcher.find() + " " + matcher.group("number"));
        Pattern blind = Pattern.compile("straße", Pattern.CASE_INSENSITIVE | Pattern.LITERAL);
        System.out.println(blind.flags() + " " + blind.matcher("STRAßE").matches() + " " + "Ωx".matches("\\p{IsGreek}\\p{L}"));
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                "text".split("(");
            } catch (PatternSyntaxException failure) {
                System.out.println(failure.getDescription());
            }
        }
        try {
            "text".matches(null);
        } catch (NullPointerException failure) {
            System.out.println("null");
        }
    }
}
