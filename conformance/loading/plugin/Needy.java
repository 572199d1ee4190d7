/** Uses a class that the host has, and does not export. */
public class Needy extends Host.Service {
    @Override
    public String handle(String request) {
        return new java.io.File(request).getName();
    }
}
