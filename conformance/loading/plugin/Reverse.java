public class Reverse extends Host.Service {
    @Override
    public String handle(String request) {
        return new StringBuilder(super.handle(request)).reverse() + "!";
    }
}
