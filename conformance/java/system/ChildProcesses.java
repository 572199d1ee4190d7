// Runs other programs: streams, the environment, failures to start, handles and signals.
// exit: 143
import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import sun.misc.Signal;
import sun.misc.SignalHandler;

public class ChildProcesses {
    interface Action { Object run() throws Exception; }

    static File folder;

    static void show(String name, Action action) {
        Object outcome;
        try { outcome = action.run(); } catch (Exception e) { outcome = e; }
        System.out.println(name + ": " + String.valueOf(outcome).replace(folder.getPath(), "FOLDER").replace('\n', '|'));
    }

    static ProcessBuilder shell(String script) { return new ProcessBuilder("sh", "-c", script); }

    static String finish(Process process) throws Exception {
        process.getOutputStream().close();
        return new String(process.getInputStream().readAllBytes()) + "/" + new String(process.getErrorStream().readAllBytes()) + "/" + process.waitFor();
    }

    /** The JVM's words around the reason differ between its updates. */
    static String refusal(ProcessBuilder builder) throws Exception {
        try {
            return finish(builder.start());
        } catch (IOException e) {
            return e.getMessage().contains("No such file or directory") + " " + e.getMessage().contains("Permission denied");
        }
    }

    static void streams() throws Exception {
        Process filter = shell("tr a-z A-Z; echo oops >&2; exit 3").start();
        filter.getOutputStream().write("piped".getBytes());
        show("pipes", () -> finish(filter));
        show("arguments", () -> finish(new ProcessBuilder("printf", "<%s>", "", "a b").start()));
        show("merged", () -> finish(shell("echo a; echo b >&2").redirectErrorStream(true).start()));
        show("inherited", () -> shell("echo from the child").inheritIO().start().waitFor());
        File log = new File(folder, "log");
        show("to a file", () -> finish(shell("pwd").directory(folder).redirectOutput(log).start()));
        show("pipeline", () -> finish(ProcessBuilder.startPipeline(List.of(shell("cat").redirectInput(log), shell("wc -l"))).get(1)));
        try (InputStream open = new FileInputStream(log)) {
            show("descriptors", () -> finish(shell("ls /proc/$$/fd").start()) + open.read());
        }
        show("broken pipes end it", () -> finish(shell("kill -PIPE $$").start()));
        ProcessBuilder builder = shell("echo $ADDED ${HOME-none}");
        builder.environment().put("ADDED", "value");
        builder.environment().remove("HOME");
        show("environment", () -> finish(builder.start()) + System.getenv().get("PATH").equals(System.getenv("PATH")));
        show("account", () -> System.getProperty("user.name") + " " + System.getProperty("user.home"));
        Files.writeString(log.toPath(), "echo script $1");
        show("not executable", () -> refusal(new ProcessBuilder(log.getPath())));
        show("no interpreter line", () -> log.setExecutable(true) + finish(new ProcessBuilder(log.getPath(), "ran").start()));
        show("missing", () -> refusal(new ProcessBuilder("no such program")));
        show("missing directory", () -> refusal(shell("true").directory(new File(folder, "none"))));
        log.delete();
    }

    static void handles() throws Exception {
        Process waiter = new ProcessBuilder("sh", "-c", "echo; read line", "name").start();
        waiter.getInputStream().read();
        ProcessHandle.Info info = waiter.info();
        show("info", () -> List.of(info.command(), List.of(info.arguments().get()), info.user(),
                Math.abs(info.startInstant().get().toEpochMilli() - System.currentTimeMillis()) < 600_000));
        show("family", () -> waiter.toHandle().parent().get().pid() == ProcessHandle.current().pid()
                && ProcessHandle.current().children().anyMatch(waiter.toHandle()::equals));
        show("running", () -> waiter.isAlive() && !waiter.waitFor(5, TimeUnit.MILLISECONDS));
        CompletableFuture<Process> exit = waiter.onExit();
        show("killed", () -> waiter.toHandle().destroyForcibly() + " " + waiter.waitFor() + " " + waiter.toHandle().isAlive());
        show("on exit", () -> exit.get().exitValue() + " " + waiter.toHandle().onExit().get().equals(waiter.toHandle()));
    }

    static void signals() throws Exception {
        BlockingQueue<Signal> caught = new ArrayBlockingQueue<>(1);
        show("before", () -> Signal.handle(new Signal("USR1"), caught::add) == SignalHandler.SIG_DFL);
        Signal.raise(new Signal("USR1"));
        show("caught", caught::take);
        show("refused", () -> Signal.handle(new Signal("KILL"), caught::add));
        show("unknown", () -> new Signal("NONE"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        SignalHandler usual = Signal.handle(new Signal("TERM"), caught::add);
        shell("kill -TERM $PPID").start().waitFor();
        Signal terminate = caught.take();
        show("survived", () -> terminate);
        usual.handle(terminate);
    }

    public static void main(String[] args) throws Exception {
        folder = Files.createTempDirectory("children").toRealPath().toFile();
        streams();
        handles();
        folder.delete();
        signals();
    }
}
