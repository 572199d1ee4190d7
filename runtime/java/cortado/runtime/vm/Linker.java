package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.GETFIELD;
import static cortado.runtime.classfile.Opcodes.INVOKESPECIAL;
import static cortado.runtime.classfile.Opcodes.INVOKESTATIC;
import static cortado.runtime.classfile.Opcodes.PUTFIELD;
import static cortado.runtime.classfile.Opcodes.PUTSTATIC;

import cortado.runtime.Classes;
import cortado.runtime.Metadata;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Flags;

/** Resolves the names that one class uses, and checks its access to them (JVMS 5.4.3, 5.4.4). */
final class Linker {
    final Class<?> caller;
    final Namespace namespace;

    Linker(Class<?> caller) {
        this.caller = caller;
        namespace = Namespace.of(caller);
    }

    Class<?> type(String name) {
        Class<?> type = namespace.load(name);
        Class<?> element = elementOf(type);
        if ((element.accessFlags & Flags.PUBLIC) == 0 && !Selection.sharePackage(caller, element)) {
            throw Errors.inaccessible(caller, "class ".concat(element.getName()));
        }
        return type;
    }

    ValueLink allocation(Class<?> type) {
        if ((type.accessFlags & (Flags.ABSTRACT | Flags.INTERFACE)) != 0) {
            throw new InstantiationError(type.getName());
        } else if (type.loaded == null && !Exports.has(type, Metadata.ALLOCATABLE)) {
            throw Classes.leftOut("instances of", type);
        }
        ValueLink link = new ValueLink(type);
        link.mustInitialize(type);
        return link;
    }

    /** @param mayAssign whether the instruction is in a method that may assign its class's final fields */
    FieldLink field(int opcode, Class<?> named, String name, String descriptor, boolean mayAssign) {
        Variable field = isKnown(named) ? findField(named, name, descriptor) : null;
        if (field == null) {
            throw Errors.missingMember(named, name, descriptor);
        }
        String what = "field ".concat(Errors.member(field.holder, name, descriptor));
        boolean stores = opcode == PUTFIELD || opcode == PUTSTATIC;
        boolean isFixed = field.is(Flags.FINAL) && !(field.holder == caller && mayAssign);
        check(named, field.holder, field.flags, opcode < GETFIELD, what);
        if (stores && isFixed) {
            throw Errors.inaccessible(caller, "final ".concat(what));
        }
        Namespace.constrain(field.holder, caller, descriptor);
        boolean isGuarded = stores && field.holder.loaded == null && field.kind == Kinds.REFERENCE;
        return new FieldLink(field, opcode, isGuarded ? namespace.ofType(descriptor, 0) : null);
    }

    CallLink call(int opcode, Class<?> named, String name, String descriptor, boolean isInterface) {
        Routine builtIn = Builtins.find(this, opcode, named, name, descriptor);
        if (builtIn != null) {
            return new CallLink(builtIn, CallLink.DIRECT);
        } else if (named.isInterface() != isInterface) {
            throw Errors.changed(isInterface ? "interface" : "class", named.getName());
        }
        boolean isVirtual = opcode != INVOKESTATIC && opcode != INVOKESPECIAL;
        // Whatever an unknown class overrides, a virtual call of the inherited method finds it.
        Routine method = isVirtual || isKnown(named) ? findMethod(named, name, descriptor) : null;
        if (method == null || name.equals(Descriptors.CONSTRUCTOR) && method.holder != named) {
            throw Errors.missingMember(named, name, descriptor);
        }
        String what = "method ".concat(Errors.member(method.holder, name, descriptor));
        check(named, method.holder, method.flags, opcode == INVOKESTATIC, what);
        Namespace.constrain(method.holder, caller, descriptor);
        if (opcode == INVOKESPECIAL) {
            method = special(named, method);
        }
        if (method instanceof CompiledMethod compiled) {
            return new CallLink(bridged(compiled, isVirtual), CallLink.DIRECT);
        }
        CallLink link = new CallLink(method, isVirtual ? placeOf(method) : CallLink.DIRECT);
        if (opcode == INVOKESTATIC) {
            link.mustInitialize(method.holder);
        }
        return link;
    }

    /** A call of a method of the class library, as if the caller made it. */
    CallLink library(int opcode, String holder, String name, String descriptor) {
        return call(opcode, namespace.load(holder), name, descriptor, false);
    }

    static Class<?> elementOf(Class<?> type) {
        while (type.isArray()) {
            type = type.getComponentType();
        }
        return type;
    }

    private Routine bridged(CompiledMethod method, boolean isVirtual) {
        method.caller = caller;
        if (isVirtual) {
            method.dispatch();
        }
        if (method.entry.isZero()) {
            throw Classes.leftOut("the method ".concat(method.name).concat(" of"), method.holder);
        }
        return method;
    }

    /** A call of a superclass's method starts its search at the direct superclass. */
    private Routine special(Class<?> named, Routine resolved) {
        Routine method = resolved;
        if (resolved.name.charAt(0) != '<' && named != caller && !named.isInterface() && named.isSupertypeOf(caller)) {
            method = findMethod(caller.getSuperclass(), resolved.name, resolved.descriptor);
        }
        boolean canRun = !method.is(Flags.ABSTRACT | Flags.STATIC);
        return canRun ? method : new Failing(method.holder, method.name, method.descriptor, Flags.ABSTRACT);
    }

    private static int placeOf(Routine method) {
        if (method.holder.isInterface()) {
            return CallLink.BY_SEARCH;
        } else if (!Selection.canVary(method)) {
            return CallLink.DIRECT;
        }
        Routine[] virtuals = DefinedClass.of(method.holder).virtuals;
        int place = 0;
        while (virtuals[place] != method) {
            place++;
        }
        return place;
    }

    /** Whether all of a class's members can be seen. */
    private static boolean isKnown(Class<?> type) {
        return type.loaded != null || Exports.has(type, Metadata.EXPORTED);
    }

    private static Variable findField(Class<?> type, String name, String descriptor) {
        Variable field = type.loaded != null ? type.loaded.field(name, descriptor)
                : Exports.field(type, name, descriptor);
        Class<?> parent = type.getSuperclass();
        for (Class<?> implemented : type.nearInterfaces()) {
            boolean isOfParent = type.loaded == null && parent != null && implemented.isSupertypeOf(parent);
            field = field != null || isOfParent ? field : findField(implemented, name, descriptor);
        }
        return field != null || parent == null ? field : findField(parent, name, descriptor);
    }

    private static Routine findMethod(Class<?> named, String name, String descriptor) {
        for (Class<?> type = named; type != null; type = type.isInterface() ? Object.class : type.getSuperclass()) {
            Routine method = Selection.declared(type, name, descriptor);
            if (method != null && (type == named || !named.isInterface() || method.is(Flags.PUBLIC))) {
                return method;
            }
        }
        return Selection.inherited(named, name, descriptor);
    }

    private void check(Class<?> named, Class<?> holder, int flags, boolean isStatic, String what) {
        if (!canAccess(named, holder, flags)) {
            throw Errors.inaccessible(caller, what);
        } else if (isStatic != ((flags & Flags.STATIC) != 0)) {
            throw Errors.changed(isStatic ? "static" : "non-static", what);
        }
    }

    private boolean canAccess(Class<?> named, Class<?> holder, int flags) {
        if ((flags & Flags.PUBLIC) != 0 || holder == caller) {
            return true;
        } else if ((flags & Flags.PRIVATE) != 0) {
            DefinedClass ours = DefinedClass.of(caller);
            DefinedClass theirs = DefinedClass.of(holder);
            return ours != null && theirs != null && ours.nestHost() == theirs.nestHost();
        }
        boolean isRelated = (flags & Flags.STATIC) != 0 || caller.isSupertypeOf(named) || named.isSupertypeOf(caller);
        return Selection.sharePackage(caller, holder)
                || (flags & Flags.PROTECTED) != 0 && holder.isSupertypeOf(caller) && isRelated;
    }
}
