package java.util.zip;

import cortado.annotation.Patch;

@Patch
final class InflaterSince25Patch implements AutoCloseable {
    @Override
    public void close() {
        ((Inflater) (Object) this).end();
    }
}
