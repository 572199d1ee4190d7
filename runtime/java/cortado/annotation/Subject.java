package cortado.annotation;

/** What a method that {@link Reflects} looks for. */
public enum Subject {
    /** The class with the name. */
    CLASSES,
    /** The class's initialiser. */
    INITIALIZATION,
    /** Instances on which no constructor has run. */
    INSTANCES,
    FIELDS,
    /** Fields, and those of supertypes. */
    INHERITED_FIELDS,
    METHODS,
    /** Methods, and those of supertypes. */
    INHERITED_METHODS,
    CONSTRUCTORS,
    /** Proxy classes. */
    PROXIES,
    /** The providers of the class as a service. */
    SERVICES,
    /** The resource with the name, which may be relative to the class. */
    RESOURCES,
    /** The resource bundles with the name. */
    BUNDLES
}
