// Binds objects to JSON and back with gson, by reflection, and parses the same text as a tree.
// jars: gson.jar
// scale: native=330
import com.google.gson.Gson;
import com.google.gson.JsonParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

public class Json {
    enum State { IDLE, RUNNING, FAILED }

    static class Reading {
        long time;
        double value;
        boolean valid;
    }

    static class Station {
        String name;
        State state;
        int[] position;
        Map<String, String> labels = new TreeMap<>();
        List<Reading> readings = new ArrayList<>();
    }

    static class Network {
        List<Station> stations = new ArrayList<>();
    }

    static Station station(Random random) {
        Station station = new Station();
        station.name = "station \"" + random.nextInt(100000) + "\"";
        station.state = State.values()[random.nextInt(3)];
        station.position = new int[] {random.nextInt(), random.nextInt()};
        for (int i = 0; i < 4; i++) station.labels.put("label" + random.nextInt(50), "value " + random.nextInt(1000));
        for (int i = 0; i < 12; i++) {
            Reading reading = new Reading();
            reading.time = random.nextLong() >>> 24;
            reading.value = random.nextInt(100000) / 8.0;
            reading.valid = random.nextBoolean();
            station.readings.add(reading);
        }
        return station;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        Gson gson = new Gson();
        Network network = new Network();
        for (int i = 0; i < 500; i++) network.stations.add(station(random));
        int checksum = 0;
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            network.stations.set(round % 500, station(random));
            String text = gson.toJson(network);
            network = gson.fromJson(text, Network.class);
            checksum = checksum * 31 + text.hashCode();
            checksum += JsonParser.parseString(text).getAsJsonObject().getAsJsonArray("stations").size();
        }
        System.out.println(checksum);
    }
}
