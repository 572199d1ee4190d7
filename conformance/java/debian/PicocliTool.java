// picocli parses a command line into annotated fields, and writes the help.
// ci: no
// jars: picocli.jar
// debian: libpicocli-java
// args: -vv --rate=9600 -Dparity=even --mode FAST a.bin b.bin
import java.io.File;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.*;

@Command(name = "flash", mixinStandardHelpOptions = true, description = "Writes images to a device.")
public class PicocliTool implements Runnable {
    enum Mode { SAFE, FAST }

    @Option(names = "-v", description = "More output.") boolean[] verbose;
    @Option(names = "--rate", defaultValue = "115200", description = "Default: ${DEFAULT-VALUE}") int rate;
    @Option(names = "--mode", description = "${COMPLETION-CANDIDATES}") Mode mode;
    @Option(names = "-D") Map<String, String> settings;
    @Parameters(arity = "1..*") List<File> images;

    public void run() {
        System.out.println(verbose.length + " " + rate + " " + mode + " " + settings + " " + images);
    }

    public static void main(String[] args) {
        CommandLine line = new CommandLine(new PicocliTool());
        System.out.println(line.execute(args));
        line.usage(System.out, Help.Ansi.OFF);
    }
}
