package java.nio.channels.spi;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import sun.nio.ch.DefaultSelectorProvider;

@Patch
final class SelectorProvider$HolderPatch {
    /** Looking for another one would keep the provider from being made at build time. */
    @Replace
    static SelectorProvider provider() {
        return DefaultSelectorProvider.get();
    }
}
