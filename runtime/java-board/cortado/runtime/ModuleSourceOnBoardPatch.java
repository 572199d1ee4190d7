package cortado.runtime;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

@Patch
final class ModuleSourceOnBoardPatch {
    private ModuleSourceOnBoardPatch() {}

    @Replace
    static ModuleSource[] all() {
        return FlashModule.inFlash();
    }

    @Replace
    @Uninterruptible
    static void free(Address state) {
        FlashModule.giveBack(state);
    }
}
