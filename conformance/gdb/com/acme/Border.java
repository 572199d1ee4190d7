package com.acme;

import cortado.c.CExport;
import cortado.c.CFunction;

/** Java, C and Java again, by JNI and by the lighter interface. */
public class Border {
    static native int outer(int count);

    @CFunction
    static native int relay(int amount);

    @CFunction(leaf = true)
    static native int square(int side);

    static int inner(int doubled) {
        int sum = doubled + 1; // @inner
        return sum; // @inner-return
    }

    @CExport
    static int exported(int passed) {
        return passed * 10; // @exported
    }

    public static void main(String[] args) {
        String label = "border"; // @border-main
        int first = outer(20); // @call-outer
        int second = relay(first); // @call-relay
        int third = square(second); // @call-square
        System.out.println(label + " " + third); // @border-end
    }
}
