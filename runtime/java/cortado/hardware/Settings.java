package cortado.hardware;

import cortado.runtime.BoardFile;

/** The numbers in the section of the board's file that names a {@link Driver}. Only its constructor may ask. */
public final class Settings {
    private Settings() {}

    /** It is a build error if the section lacks the key. */
    public static long get(String key) {
        return BoardFile.setting(key);
    }

    public static long get(String key, long otherwise) {
        return BoardFile.hasSetting(key) ? BoardFile.setting(key) : otherwise;
    }
}
