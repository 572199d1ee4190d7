package com.acme;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Runs the class {@code Plugin}, from the file that a property names. */
public class Plugins extends ClassLoader {
    public static void report(int value) {
        System.out.println(value); // @plugged
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        try (InputStream in = new FileInputStream(System.getProperty("plugin"))) {
            byte[] bytes = in.readAllBytes();
            Class<?> plugin = new Plugins().defineClass("com.acme.Plugin", bytes, 0, bytes.length);
            plugin.getMethod("start").invoke(null);
        }
    }
}
