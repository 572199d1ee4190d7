import java.io.IOException;

/** Copies its input to its output, counts it on standard error, and exits with the status that it is given. */
public class Streams {
    public static void main(String[] args) throws IOException {
        int count = 0;
        for (int value; (value = System.in.read()) >= 0; count++) {
            System.out.write(value);
        }
        System.out.flush();
        System.err.println(count);
        System.exit(Integer.parseInt(args[0]));
    }
}
