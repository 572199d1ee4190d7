// Jackson binds records, beans, generics and polymorphic types by their annotations.
// ci: no
// jars: jackson-databind.jar jackson-core.jar jackson-annotations.jar
// debian: libjackson2-databind-java
import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.*;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

public class JacksonOrders {
    enum State { OPEN, @JsonProperty("done") SHIPPED }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes({@JsonSubTypes.Type(value = Part.class, name = "part"), @JsonSubTypes.Type(value = Fee.class, name = "fee")})
    interface Line {}

    record Part(String code, int count) implements Line {}

    record Fee(BigDecimal amount) implements Line {}

    @JsonPropertyOrder(alphabetic = true)
    public static class Order {
        private long id;
        public State state;
        public List<Line> lines;

        public long getId() { return id; }

        public void setId(long id) { this.id = id; }
    }

    public static void main(String[] args) throws Exception {
        ObjectMapper mapper = new ObjectMapper().enable(SerializationFeature.INDENT_OUTPUT);
        String json = "{\"a\":{\"id\":9000000000,\"state\":\"done\",\"lines\":[{\"kind\":\"part\",\"code\":\"M3\",\"count\":40},{\"kind\":\"fee\",\"amount\":1.50}]}}";
        Map<String, Order> orders = mapper.readValue(json, new TypeReference<Map<String, Order>>() {});
        System.out.println(orders.get("a").lines + " " + mapper.readTree(json).at("/a/lines/0/count"));
        System.out.println(mapper.writeValueAsString(orders));
        try {
            mapper.readValue("{\"id\":\"x\"}", Order.class);
        } catch (JsonMappingException e) {
            System.out.println(e.getOriginalMessage());
        }
    }
}
