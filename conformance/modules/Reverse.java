public class Reverse extends Host {
    @Override
    public String apply(String text) {
        StringBuilder builder = new StringBuilder(text);
        return builder.reverse().toString();
    }
}
