package cortado.library;

/**
 * The classes whose initialisers share state with others, so that no module may run them at build time. Yet they must
 * run then, for the sake of data that only the build can read. So the build of a base runs them, which adds nothing to
 * one that does not use them.
 */
final class Entangled {
    /** The compiler reads it. */
    static final String NAMES = "jdk/internal/access/SharedSecretsPatch$Language "
            + "jdk/internal/access/SharedSecretsPatch$Collections java/util/Locale java/util/ResourceBundle "
            + "cortado/library/locale/Selection cortado/library/Charsets";

    private Entangled() {}
}
