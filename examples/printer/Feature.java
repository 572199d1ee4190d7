/** Something optional that the printer can do with a job. */
public interface Feature {
    String process(byte[] job);
}
