// String.format with text, integers and a double.
public class Format {
    public static void main(String[] args) {
        System.out.println(String.format("%-8s %5d %08x %.2f", "count", args.length, args.length, args.length / 3.0));
    }
}
