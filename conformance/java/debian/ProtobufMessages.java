// Protocol Buffers encodes generated messages, and decodes them again through descriptors.
// ci: no
// jars: protobuf.jar
// debian: libprotobuf-java
import com.google.protobuf.*;
import java.util.HexFormat;

public class ProtobufMessages {
    public static void main(String[] args) throws Exception {
        ListValue.Builder readings = ListValue.newBuilder();
        for (int i = 0; i < 3; i++) readings.addValues(Value.newBuilder().setNumberValue(i / 3.0));
        Struct message = Struct.newBuilder()
                .putFields("name", Value.newBuilder().setStringValue("Zürich 🌡").build())
                .putFields("readings", Value.newBuilder().setListValue(readings).build())
                .build();
        byte[] wire = message.toByteArray();
        System.out.println(HexFormat.of().formatHex(wire) + " " + Struct.parseFrom(wire).equals(message));
        System.out.print(DynamicMessage.parseFrom(Struct.getDescriptor(), wire));
        Timestamp.Builder time = Timestamp.newBuilder();
        TextFormat.merge("seconds: -5000000000 nanos: 7", time);
        System.out.print(Any.pack(time.build()).unpack(Timestamp.class));
    }
}
