package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Inline;
import cortado.annotation.Linked;
import cortado.annotation.Needs;
import cortado.annotation.NeverInline;
import cortado.annotation.Patch;
import cortado.annotation.Reflects;
import cortado.annotation.Subject;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Callers;
import cortado.runtime.Classes;
import cortado.runtime.Metadata;
import cortado.runtime.Parts;
import cortado.runtime.TypeChecks;
import cortado.runtime.vm.DefinedClass;
import cortado.runtime.vm.Descriptions;
import cortado.runtime.vm.LoadedClass;
import cortado.runtime.vm.Nesting;
import cortado.runtime.vm.Routine;
import cortado.runtime.vm.Supertypes;
import java.io.InputStream;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Members;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.net.URL;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.function.Supplier;
import jdk.internal.misc.Unsafe;
import jdk.internal.reflect.CallerSensitive;
import jdk.internal.reflect.ConstantPool;
import jdk.internal.reflect.ConstantPoolPatch;

/**
 * A class, as constant data in the image. Every object starts with the address of one of these, and
 * the class's virtual methods follow its fields.
 *
 * <p>The compiler fills in the fields, and leaves out those that the program does not read. The JDK's class
 * builds the rest of reflection on the methods here.
 */
@Patch
@SuppressWarnings({"exports", "serial"})
public final class Class<T> implements Serializable, Type {
    private static final int SUPER = 0x20;
    private static final int ENUM = 0x4000;

    /** The size of an instance, or the offset of an array's first element. */
    @Linked public int baseBytes;

    /** The base-2 logarithm of an array's element size; -1 for any other class. */
    public byte elementShift;

    /** Whether an instance has references for the collector to follow. */
    @Linked public boolean holdsReferences;

    /** Whether it is a subclass of {@link java.lang.ref.Reference}. */
    public boolean weak;

    /** The offset of each reference field as an int, then 0. */
    @Linked public Address referenceOffsets;

    /** The number of a class that has instances. Subclasses have consecutive numbers. */
    @Linked public char number;

    /** The least number of a subtype. */
    @Linked public char firstSubtype;

    /** How many numbers from {@link #firstSubtype} on it takes to cover all subtypes. */
    @Linked public char subtypeSpan;

    /** A bit for each of those numbers, set if it is a subtype's; zero if all of them are. */
    @Linked public Address subtypeBits;

    /** Its record in the {@link Metadata}. */
    @Linked public int description;

    /** The number of the module whose calls its table of virtual methods is for; 0 if there is none. */
    @Linked public int home;

    /** Some methods of a module's class, as {@code ModuleMethods} hashes them; zero if there are none. */
    @Linked public Address shortcuts;

    /** The offset of an array's first element, which is also known at build time. */
    public byte elementsOffset;

    /** The flags of its class file. */
    public char accessFlags;

    /** Null if the program has no arrays of this class. */
    @Linked public Class<?> arrayType;

    /** In a closed program with the loader, its interfaces that the program has, with the most specific first. */
    @Linked private Class<?>[] knownInterfaces;

    /** Whether this class {@code C} is declared with {@code implements Comparable<C>}. */
    public boolean selfComparable;

    /** The superclass, if that is a {@link Throwable}. Where no other is kept anyway, stack traces read this. */
    public Class<?> throwableSuperclass;

    /** Null unless the class was made while the program ran. */
    public LoadedClass loaded;

    /** For such a class, the table of the virtual methods that loaded classes declare. */
    public Routine[] routines;

    private String name;

    /** Null if it is the part of the name from {@link #simpleNameStart} on. */
    private String simpleName;

    private char simpleNameStart;
    private Class<? super T> superclass;
    private Class<?>[] interfaces;
    private Class<?>[] allInterfaces;
    private Class<?> componentType;
    private Class<?> declaringClass;
    private Class<?> enclosingClass;
    private Class<?> nestHost;
    private Supplier<T[]> enumValues;
    private char modifiers;
    private boolean primitive;
    private boolean record;
    private boolean hidden;
    private boolean application;
    private boolean assertions;

    @Alias private volatile int classRedefinedCount;

    private Class() {}

    private static void registerNatives() {}

    static Class<?> getPrimitiveClass(String keyword) {
        return Build.primitiveClass(keyword);
    }

    /** Fills in a mirror made at run time. The compiler takes its fields for constants, so this must stay a call. */
    @NeverInline
    @SuppressWarnings("unchecked")
    public void describe(LoadedClass type, String name, int flags, Class<?> parent, Class<?>[] direct, int fieldsEnd) {
        loaded = type;
        this.name = name;
        modifiers = accessFlags = (char) (flags & ~SUPER);
        superclass = (Class<? super T>) parent;
        interfaces = direct;
        knownInterfaces = allInterfaces = Supertypes.interfaces(parent, direct);
        baseBytes = fieldsEnd + 7 & -8;
        elementShift = -1;
        weak = parent != null && parent.weak;
        hidden = type.getClass() == LoadedClass.class;
        application = type.namespace.loader != null;
        assertions = type.namespace.assertions;
    }

    /** Makes such a mirror that of an array of references. */
    @NeverInline
    public void describeElements(Class<?> component, int offset) {
        componentType = component;
        baseBytes = elementsOffset = (byte) offset;
        elementShift = Object[].class.elementShift;
        holdsReferences = true;
    }

    @NeverInline
    public void describeMethods(Routine[] table) {
        routines = table;
    }

    /** Its direct interfaces; for a class of the image, others may follow. The array must not be changed. */
    public Class<?>[] nearInterfaces() {
        return isLoaded() ? loaded.interfaces : Parts.open() ? interfaces : knownInterfaces;
    }

    /** The array must not be changed. */
    @Inline
    @Uninterruptible
    public Class<?>[] allInterfaces() {
        return Build.LOADS_CLASSES && !Parts.open() ? knownInterfaces : allInterfaces;
    }

    @Inline
    @Uninterruptible
    private boolean isLoaded() {
        return Build.LOADS_CLASSES && loaded != null;
    }

    public String getName() {
        return name;
    }

    public String getSimpleName() {
        return isLoaded() ? Nesting.simpleName(this)
                : simpleName != null ? simpleName : name.substring(simpleNameStart);
    }

    @Override
    public String getTypeName() {
        return isArray() ? componentType.getTypeName() + "[]" : name;
    }

    public String getCanonicalName() {
        if (isArray()) {
            String component = componentType.getCanonicalName();
            return component == null ? null : component + "[]";
        }
        if (getEnclosingClass() == null) {
            return hidden ? null : name;
        }
        String outer = getDeclaringClass() == null ? null : getDeclaringClass().getCanonicalName();
        return outer == null ? null : outer + "." + getSimpleName();
    }

    public String getPackageName() {
        if (isArray()) {
            return componentType.getPackageName();
        }
        return primitive ? "java.lang" : name.substring(0, Math.max(name.lastIndexOf('.'), 0));
    }

    @Override
    public String toString() {
        return primitive ? name : (isInterface() ? "interface " : "class ").concat(name);
    }

    public int getModifiers() {
        return isLoaded() ? Nesting.modifiers(this) : modifiers;
    }

    @Inline
    @Uninterruptible
    public boolean isArray() {
        return elementShift >= 0;
    }

    public boolean isPrimitive() {
        return primitive;
    }

    public boolean isInterface() {
        return (modifiers & Modifier.INTERFACE) != 0;
    }

    public boolean isEnum() {
        return (modifiers & ENUM) != 0 && superclass == Enum.class;
    }

    public boolean isRecord() {
        return isLoaded() ? Nesting.isRecord(this) : record;
    }

    public boolean isHidden() {
        return hidden;
    }

    public boolean isMemberClass() {
        return getDeclaringClass() != null;
    }

    public boolean isLocalClass() {
        return hasEnclosingMethodInfo() && !getSimpleName().isEmpty();
    }

    public boolean isAnonymousClass() {
        return getEnclosingClass() != null && getSimpleName().isEmpty();
    }

    public boolean desiredAssertionStatus() {
        return assertions;
    }

    public ClassLoader getClassLoader() {
        return isLoaded() ? loaded.namespace.loader : application ? ClassLoader.getSystemClassLoader() : null;
    }

    ClassLoader getClassLoader0() {
        return getClassLoader();
    }

    @Uninterruptible
    public Class<? super T> getSuperclass() {
        return superclass;
    }

    public Class<?>[] getInterfaces() {
        return interfaces.clone();
    }

    public Class<?> getDeclaringClass() {
        return isLoaded() ? Nesting.declaringClass(this) : declaringClass;
    }

    public Class<?> getEnclosingClass() {
        return isLoaded() ? Nesting.enclosingClass(this) : enclosingClass;
    }

    public Class<?> getComponentType() {
        return componentType;
    }

    public Class<?> componentType() {
        return componentType;
    }

    public Class<?> arrayType() {
        Class<?> array = Parts.modules() || Build.LOADS_CLASSES ? Classes.arrayOf(this) : arrayType;
        if (array == null) {
            throw new UnsupportedOperationException(
                    "the program was built without arrays of " + name + Classes.advice(name));
        }
        return array;
    }

    @SuppressWarnings("unchecked")
    public T[] getEnumConstants() {
        if (isLoaded()) {
            return (T[]) Descriptions.enumConstants(this);
        }
        return enumValues == null ? null : enumValues.get();
    }

    T[] getEnumConstantsShared() {
        return getEnumConstants();
    }

    public boolean isInstance(Object object) {
        return object != null && TypeChecks.isInstance(object, this);
    }

    public boolean isAssignableFrom(Class<?> other) {
        if (other.primitive || primitive || other == this) {
            return other == this;
        }
        if (isArray()) {
            return other.isArray() && componentType.isAssignableFrom(other.componentType);
        }
        if (isInterface()) {
            for (Class<?> implemented : other.interfaces) {
                if (isAssignableFrom(implemented)) {
                    return true;
                }
            }
        }
        return this == Object.class || other.superclass != null && isAssignableFrom(other.superclass);
    }

    /** As {@link #isAssignableFrom}, for type tests on classes that the image lacks. */
    @Uninterruptible
    public boolean isSupertypeOf(Class<?> other) {
        Class<?> wanted = this;
        for (; wanted.isArray() && other.isArray(); other = other.componentType) {
            wanted = wanted.componentType;
        }
        if (other == wanted || wanted == Object.class && !other.primitive) {
            return true;
        }
        if ((wanted.modifiers & Modifier.INTERFACE) == 0) {
            while (other != null && other != wanted) {
                other = other.superclass;
            }
            return other != null;
        }
        for (Class<?> implemented : other.allInterfaces()) {
            if (implemented == wanted) {
                return true;
            }
        }
        return false;
    }

    @SuppressWarnings("unchecked")
    public T cast(Object object) {
        if (object != null && !isInstance(object)) {
            throw new ClassCastException("Cannot cast " + object.getClass().name + " to " + name);
        }
        return (T) object;
    }

    @SuppressWarnings("unchecked")
    public <U> Class<? extends U> asSubclass(Class<U> type) {
        if (!type.isAssignableFrom(this)) {
            throw new ClassCastException(toString());
        }
        return (Class<? extends U>) this;
    }

    @Reflects(Subject.CLASSES)
    public static Class<?> forName(String name) throws ClassNotFoundException {
        return forName(name, true, ClassLoader.getSystemClassLoader());
    }

    @Reflects(Subject.CLASSES)
    public static Class<?> forName(String name, boolean initialize, ClassLoader loader) throws ClassNotFoundException {
        Class<?> type = ClassLoader.find(name, loader);
        if (initialize) {
            Classes.initialize(type);
        }
        return type;
    }

    @Reflects(Subject.CLASSES)
    public static Class<?> forName(Module module, String name) {
        Class<?> type = Classes.find(name);
        return type != null && type.getModule() == module ? type : null;
    }

    @Reflects(Subject.RESOURCES)
    public InputStream getResourceAsStream(String name) {
        return isLoaded() && application ? getClassLoader().getResourceAsStream(resolveName(name))
                : ClassLoader.getSystemResourceAsStream(resolveName(name));
    }

    @Reflects(Subject.RESOURCES)
    public URL getResource(String name) {
        return isLoaded() && application ? getClassLoader().getResource(resolveName(name))
                : ClassLoader.getSystemResource(resolveName(name));
    }

    @CallerSensitive
    @Reflects(Subject.FIELDS)
    public Field[] getDeclaredFields() {
        requireAll(Metadata.ALL_FIELDS);
        return copyFields(privateGetDeclaredFields(false));
    }

    @CallerSensitive
    @Reflects(Subject.INHERITED_FIELDS)
    public Field[] getFields() {
        requireAll(Metadata.ALL_FIELDS);
        return copyFields(privateGetPublicFields());
    }

    @Alias
    @Reflects(Subject.FIELDS)
    public native Field getDeclaredField(String name) throws NoSuchFieldException;

    @Alias
    @Reflects(Subject.INHERITED_FIELDS)
    public native Field getField(String name) throws NoSuchFieldException;

    @CallerSensitive
    @Reflects(Subject.METHODS)
    public Method[] getDeclaredMethods() {
        requireAll(Metadata.ALL_METHODS);
        return copyMethods(privateGetDeclaredMethods(false));
    }

    @CallerSensitive
    @Reflects(Subject.INHERITED_METHODS)
    public Method[] getMethods() {
        requireAll(Metadata.ALL_METHODS);
        return copyMethods(privateGetPublicMethods());
    }

    @Alias
    @Reflects(Subject.METHODS)
    public native Method getDeclaredMethod(String name, Class<?>... parameters) throws NoSuchMethodException;

    @Alias
    @Reflects(Subject.INHERITED_METHODS)
    public native Method getMethod(String name, Class<?>... parameters) throws NoSuchMethodException;

    @CallerSensitive
    @Reflects(Subject.CONSTRUCTORS)
    public Constructor<?>[] getDeclaredConstructors() {
        requireAll(Metadata.ALL_CONSTRUCTORS);
        return copyConstructors(privateGetDeclaredConstructors(false));
    }

    @Alias
    @Reflects(Subject.CONSTRUCTORS)
    public native Constructor<T> getDeclaredConstructor(Class<?>... parameters) throws NoSuchMethodException;

    @CallerSensitive
    @Reflects(Subject.CONSTRUCTORS)
    public Constructor<?>[] getConstructors() {
        requireAll(Metadata.ALL_CONSTRUCTORS);
        return copyConstructors(privateGetDeclaredConstructors(true));
    }

    @Alias
    @Reflects(Subject.CONSTRUCTORS)
    public native Constructor<T> getConstructor(Class<?>... parameters) throws NoSuchMethodException;

    @CallerSensitive
    @Reflects(Subject.CONSTRUCTORS)
    public T newInstance() throws InstantiationException, IllegalAccessException {
        Class<?> caller = Callers.get();
        try {
            return Members.ACCESS.newInstance(getDeclaredConstructor((Class<?>[]) null), null, caller);
        } catch (NoSuchMethodException none) {
            throw (InstantiationException) new InstantiationException(name).initCause(none);
        } catch (InvocationTargetException failure) {
            Unsafe.getUnsafe().throwException(failure.getCause());
            return null;
        }
    }

    @Alias
    private native String resolveName(String name);

    @Alias
    private native Field[] privateGetDeclaredFields(boolean publicOnly);

    @Alias
    private native Field[] privateGetPublicFields();

    @Alias
    private native Method[] privateGetDeclaredMethods(boolean publicOnly);

    @Alias
    private native Method[] privateGetPublicMethods();

    @Alias
    private native Constructor<T>[] privateGetDeclaredConstructors(boolean publicOnly);

    @Alias
    private static native Field[] copyFields(Field[] fields);

    @Alias
    private static native Method[] copyMethods(Method[] methods);

    @Alias
    private static native <U> Constructor<U>[] copyConstructors(Constructor<U>[] constructors);

    /** Drops what the library remembers of its description. In an open program on a board, that is nothing. */
    public void forgetMembers() {
        if (!Build.ON_BOARD) {
            classRedefinedCount++;
        }
    }

    /** The application must not take a part of a list for the whole. */
    private void requireAll(int kind) {
        if (!Metadata.has(this, kind) && Callers.get().application) {
            throw Classes.leftOut("the list of members of", this);
        }
    }

    /** The message for a method that is not found. It may only have been left out. */
    private String methodToString(String method, Class<?>[] parameters) {
        StringBuilder text = new StringBuilder(name).append('.').append(method).append('(');
        for (int i = 0; parameters != null && i < parameters.length; i++) {
            text.append(i == 0 ? "" : ",").append(parameters[i] == null ? "null" : parameters[i].name);
        }
        boolean isCertain = application
                || Metadata.has(this, method.equals("<init>") ? Metadata.ALL_CONSTRUCTORS : Metadata.ALL_METHODS);
        String ending = isCertain ? ")" : "), or the program was built without it" + Classes.advice(name);
        return text.append(ending).toString();
    }

    private Field[] getDeclaredFields0(boolean publicOnly) {
        return Members.fields(this, publicOnly);
    }

    private Method[] getDeclaredMethods0(boolean publicOnly) {
        return Members.methods(this, publicOnly);
    }

    private Constructor<T>[] getDeclaredConstructors0(boolean publicOnly) {
        return Members.constructors(this, publicOnly);
    }

    private RecordComponent[] getRecordComponents0() {
        return Members.components(this);
    }

    private Class<?>[] getInterfaces(boolean copy) {
        return getInterfaces();
    }

    private Class<?> getDeclaringClass0() {
        return getDeclaringClass();
    }

    @Needs("enclosing-methods")
    private Object[] getEnclosingMethod0() {
        int method = Metadata.of(this, Metadata.ENCLOSING_METHOD);
        return !hasEnclosingMethodInfo() ? null
                : new Object[] {getEnclosingClass(), Metadata.text(method, 0), Metadata.text(method, 1)};
    }

    private boolean hasEnclosingMethodInfo() {
        return getEnclosingClass() != null && getDeclaringClass() == null;
    }

    private Class<?>[] getDeclaredClasses0() {
        return relatives(Metadata.MEMBER_CLASSES);
    }

    private Class<?>[] getPermittedSubclasses0() {
        Class<?>[] permitted = relatives(Metadata.PERMITTED);
        return permitted.length == 0 ? null : permitted;
    }

    public Class<?> getNestHost() {
        return isLoaded() ? loaded.nestHost() : nestHost == null ? this : nestHost;
    }

    private Class<?>[] getNestMembers0() {
        Class<?>[] others = getNestHost().relatives(Metadata.NEST);
        Class<?>[] members = new Class<?>[1 + others.length];
        members[0] = getNestHost();
        System.arraycopy(others, 0, members, 1, others.length);
        return members;
    }

    @Needs("related-classes")
    private Class<?>[] relatives(int list) {
        return Classes.listed(this, Metadata.of(this, list));
    }

    @Needs("signatures")
    private String getGenericSignature0() {
        return Metadata.text(Metadata.of(this, Metadata.OWN), Metadata.SIGNATURE);
    }

    byte[] getRawAnnotations() {
        return Metadata.bytes(Metadata.of(this, Metadata.OWN), Metadata.ANNOTATIONS);
    }

    byte[] getRawTypeAnnotations() {
        return Metadata.bytes(Metadata.of(this, Metadata.OWN), Metadata.TYPE_ANNOTATIONS);
    }

    ConstantPool getConstantPool() {
        return ConstantPoolPatch.of(this);
    }

    public Module getModule() {
        return isLoaded() && application ? getClassLoader().getUnnamedModule()
                : application ? Module.UNNAMED : Module.LIBRARY;
    }

    public Package getPackage() {
        return primitive || isArray() ? null
                : isLoaded() && application ? getClassLoader().packageOf(this) : Packages.of(this);
    }

    public Object[] getSigners() {
        return null;
    }

    private ProtectionDomain getProtectionDomain0() {
        DefinedClass defined = DefinedClass.of(this);
        return defined != null && defined.domain != null ? defined.domain
                : new ProtectionDomain(new CodeSource(null, (CodeSigner[]) null), null);
    }

    @Alias
    public native String descriptorString();
}
