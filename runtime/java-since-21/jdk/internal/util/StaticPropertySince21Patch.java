package jdk.internal.util;

import cortado.annotation.Patch;
import java.util.Objects;

/** The parts of the default locale. */
@Patch
final class StaticPropertySince21Patch {
    /** A country, and perhaps an underscore and a variant. It overrides those two and the script. */
    private static final String REGION = given("user.region", "");

    public static final String USER_LANGUAGE = given("user.language", "en");
    public static final String USER_SCRIPT = unlessRegion("user.script", "");
    public static final String USER_COUNTRY = unlessRegion("user.country", REGION.split("_", 2)[0]);
    public static final String USER_VARIANT =
            unlessRegion("user.variant", REGION.contains("_") ? REGION.split("_", 2)[1] : "");
    public static final String USER_EXTENSIONS = given("user.extensions", "");

    public static final String USER_LANGUAGE_DISPLAY = given("user.language.display", USER_LANGUAGE);
    public static final String USER_LANGUAGE_FORMAT = given("user.language.format", USER_LANGUAGE);
    public static final String USER_SCRIPT_DISPLAY = given("user.script.display", USER_SCRIPT);
    public static final String USER_SCRIPT_FORMAT = given("user.script.format", USER_SCRIPT);
    public static final String USER_COUNTRY_DISPLAY = given("user.country.display", USER_COUNTRY);
    public static final String USER_COUNTRY_FORMAT = given("user.country.format", USER_COUNTRY);
    public static final String USER_VARIANT_DISPLAY = given("user.variant.display", USER_VARIANT);
    public static final String USER_VARIANT_FORMAT = given("user.variant.format", USER_VARIANT);
    public static final String USER_EXTENSIONS_DISPLAY = given("user.extensions.display", USER_EXTENSIONS);
    public static final String USER_EXTENSIONS_FORMAT = given("user.extensions.format", USER_EXTENSIONS);

    private static String given(String key, String fallback) {
        return Objects.requireNonNullElse(SystemProperties.builtIn(key), fallback);
    }

    private static String unlessRegion(String key, String fromRegion) {
        return REGION.isEmpty() ? given(key, "") : fromRegion;
    }
}
