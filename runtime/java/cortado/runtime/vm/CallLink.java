package cortado.runtime.vm;

import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.runtime.Failures;
import cortado.runtime.Texts;
import cortado.runtime.classfile.Flags;

/** A call. */
@Unchecked
public final class CallLink extends Link {
    /** It always runs its routine. That may be a bridge that makes a virtual call. */
    public static final int DIRECT = -1;

    /** Its routine is of a loaded interface. */
    public static final int BY_SEARCH = -2;

    public final Routine routine;

    /** The place of the method in the table of the receiver's class, or one of the two above. */
    public final int place;

    public final boolean hasReceiver;

    final int takes;
    final int gives;

    private final int hash;

    CallLink(Routine routine, int place) {
        this.routine = routine;
        this.place = place;
        hasReceiver = !routine.is(Flags.STATIC);
        takes = routine.slots;
        gives = Kinds.slots(routine.result);
        hash = place == BY_SEARCH ? routine.name.hashCode() : 0;
    }

    /** For a call by search. The receiver is not null. */
    @Inline
    @NoStackCheck
    public Routine search(Object receiver) {
        LoadedClass type = receiver.getClass().loaded;
        Routine known = type == null ? null : type.recall(routine, hash);
        return known != null ? known : searchSlowly(receiver.getClass());
    }

    @Inline
    @NoStackCheck
    @Override
    void run(Stack stack, int base) {
        Routine target = routine;
        if (hasReceiver) {
            Object receiver = stack.references[base];
            if (receiver == null) {
                Failures.nullPointer();
            } else if (place != DIRECT) {
                target = place == BY_SEARCH ? search(receiver) : receiver.getClass().routines[place];
            }
        } else {
            prepare();
        }
        target.run(stack, base);
    }

    private Routine searchSlowly(Class<?> type) {
        if (!routine.holder.isSupertypeOf(type)) {
            throw new IncompatibleClassChangeError(Texts.join("Class ", type.getName(),
                    " does not implement the requested interface ", routine.holder.getName()));
        }
        Routine selected = routine.is(Flags.PRIVATE) ? routine : Selection.select(type, routine);
        if (selected instanceof LoadedMethod && !selected.is(Flags.PUBLIC | Flags.PRIVATE)) {
            String method = Errors.member(selected.holder, selected.name, selected.descriptor);
            throw Errors.inaccessible(routine.holder, method);
        }
        return type.loaded.remember(routine, hash, selected);
    }
}
