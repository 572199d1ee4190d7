package cortado.runtime;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

@Patch
final class ModuleSourceOnLinuxPatch {
    private ModuleSourceOnLinuxPatch() {}

    @Replace
    static ModuleSource[] all() {
        return ModuleFile.onPath();
    }

    /** A state has spare pages on both sides. */
    @Replace
    @Uninterruptible
    static void free(Address state) {
        int bytes = Images.imageOf(state).loadInt(ModuleImage.STATE_BYTES);
        Platform.discard(state.and(-Platform.LARGEST_PAGE), state.plus(bytes + Platform.LARGEST_PAGE - 1));
    }
}
