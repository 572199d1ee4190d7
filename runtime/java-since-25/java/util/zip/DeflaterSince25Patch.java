package java.util.zip;

import cortado.annotation.Patch;

@Patch
final class DeflaterSince25Patch implements AutoCloseable {
    @Override
    public void close() {
        ((Deflater) (Object) this).end();
    }
}
