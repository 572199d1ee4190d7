package com.sun.org.apache.xpath.internal.compiler;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.library.Keep;
import java.lang.reflect.Constructor;

/** XPath makes its functions by reflection, from an array of classes. */
@Patch
final class FunctionTablePatch {
    private static final String PREFIX = "com.sun.org.apache.xpath.internal.functions.Func";

    @Redirect("java.lang.Class.getConstructor")
    private static Constructor<?> constructor(Class<?> function, Class<?>[] parameters) throws NoSuchMethodException {
        Keep.named(PREFIX + "Boolean");
        Keep.named(PREFIX + "Ceiling");
        Keep.named(PREFIX + "Concat");
        Keep.named(PREFIX + "Contains");
        Keep.named(PREFIX + "Count");
        Keep.named(PREFIX + "Current");
        Keep.named(PREFIX + "Doclocation");
        Keep.named(PREFIX + "ExtElementAvailable");
        Keep.named(PREFIX + "ExtFunctionAvailable");
        Keep.named(PREFIX + "False");
        Keep.named(PREFIX + "Floor");
        Keep.named(PREFIX + "GenerateId");
        Keep.named(PREFIX + "Here");
        Keep.named(PREFIX + "Id");
        Keep.named(PREFIX + "Lang");
        Keep.named(PREFIX + "Last");
        Keep.named(PREFIX + "LocalPart");
        Keep.named(PREFIX + "Namespace");
        Keep.named(PREFIX + "NormalizeSpace");
        Keep.named(PREFIX + "Not");
        Keep.named(PREFIX + "Number");
        Keep.named(PREFIX + "Position");
        Keep.named(PREFIX + "Qname");
        Keep.named(PREFIX + "Round");
        Keep.named(PREFIX + "StartsWith");
        Keep.named(PREFIX + "String");
        Keep.named(PREFIX + "StringLength");
        Keep.named(PREFIX + "Substring");
        Keep.named(PREFIX + "SubstringAfter");
        Keep.named(PREFIX + "SubstringBefore");
        Keep.named(PREFIX + "Sum");
        Keep.named(PREFIX + "SystemProperty");
        Keep.named(PREFIX + "Translate");
        Keep.named(PREFIX + "True");
        Keep.named(PREFIX + "UnparsedEntityURI");
        Keep.named("com.sun.org.apache.xml.internal.utils.FastStringBuffer");
        return function.getConstructor(parameters);
    }
}
