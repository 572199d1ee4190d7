package sun.net;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import java.util.Properties;

@Patch
final class NetPropertiesPatch {
    @Alias private static Properties props;

    @Replace
    @Before(25)
    private static void loadDefaultProperties() {
        addDefaults(props);
    }

    @Replace
    @Since(25)
    private static Properties loadDefaultProperties(Properties properties) {
        addDefaults(properties);
        return properties;
    }

    /** Those that the JDK ships in conf/net.properties. */
    private static void addDefaults(Properties props) {
        props.put("http.nonProxyHosts", "localhost|127.*|[::1]");
        props.put("ftp.nonProxyHosts", "localhost|127.*|[::1]");
        props.put("jdk.http.auth.tunneling.disabledSchemes", "Basic");
    }
}
