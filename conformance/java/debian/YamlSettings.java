// SnakeYAML loads into maps and into beans, and dumps both.
// ci: no
// jars: snakeyaml.jar
// debian: libyaml-snake-java
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

public class YamlSettings {
    public static class Port {
        public String name;
        public int baud;
        public List<Double> gains;
    }

    public static void main(String[] args) {
        Yaml yaml = new Yaml();
        Map<String, Object> settings = yaml.load("base: &base {retries: 0x10, ratio: 1e-3, on: yes}\n"
                + "copy:\n  <<: *base\n  big: 123456789012345678901234567890\ntext: |\n  two\n  lines\nset: !!set {a, b}\n");
        System.out.println(settings);
        System.out.print(yaml.dump(settings));
        Port port = yaml.loadAs("name: ttyS0\nbaud: 115200\ngains: [0.5, 2]\n", Port.class);
        System.out.print(port.gains.get(1) + " " + yaml.dumpAsMap(port));
    }
}
