// Libraries for networks and serialisation reach the JDK's private fields through sun.misc.Unsafe.
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import sun.misc.Unsafe;

public class UnsafeOffsets {
    static Field field(Class<?> holder, String name) throws NoSuchFieldException {
        return holder.getDeclaredField(name);
    }

    public static void main(String[] args) throws Exception {
        Field instance = field(Unsafe.class, "theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);

        ByteBuffer buffer = ByteBuffer.allocateDirect(8).put(3, (byte) 42);
        long address = unsafe.getLong(buffer, unsafe.objectFieldOffset(field(Buffer.class, "address")));
        System.out.println(unsafe.getByte(address + 3) + " " + buffer.capacity());

        List<String> list = new ArrayList<>(List.of("a", "b", "c"));
        unsafe.putInt(list, unsafe.objectFieldOffset(ArrayList.class.getDeclaredField("size")), 2);
        System.out.println(list);
    }
}
