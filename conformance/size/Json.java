// Writes an object as JSON with Gson, and reads it back.
// jars: gson.jar
// debian: libgoogle-gson-java
import com.google.gson.Gson;
import java.util.List;

public class Json {
    static class Device {
        String name = "gateway";
        int port = 8080;
        List<String> tags = List.of("edge");
    }

    public static void main(String[] args) {
        Gson gson = new Gson();
        String text = gson.toJson(new Device());
        System.out.println(text + " " + gson.fromJson(text, Device.class).port);
    }
}
