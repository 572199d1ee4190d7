// java.util.logging and System.Logger with the default configuration, and XML through DOM, SAX, StAX and XPath.
// ci: no
// stress: no
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.TimeZone;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.SAXParserFactory;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamReader;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

public class LoggingAndXml {
    static final String TEXT = "<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE net [<!ENTITY gw 'gateway'>]>"
            + "<net><host port='80'>&gw; \u00e9</host><host port='443'><![CDATA[<b>]]></host></net>";

    static void log() {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        Logger root = Logger.getLogger("");
        System.out.println(root.getLevel() + " " + root.getHandlers()[0].getClass().getName());
        root.removeHandler(root.getHandlers()[0]);
        root.addHandler(new StreamHandler(System.out, new SimpleFormatter()) {
            @Override
            public void publish(LogRecord record) {
                record.setInstant(Instant.EPOCH);
                super.publish(record);
                flush();
            }
        });
        Logger logger = Logger.getLogger("net.link");
        logger.fine("hidden");
        logger.log(Level.WARNING, "{0} dropped {1} frames", new Object[] {"eth0", 12345});
        System.getLogger("net").log(System.Logger.Level.ERROR, "down");
    }

    public static void main(String[] args) throws Exception {
        log();
        Document document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new ByteArrayInputStream(TEXT.getBytes(StandardCharsets.ISO_8859_1)));
        System.out.println(XPathFactory.newInstance().newXPath().evaluate("concat(sum(//@port), ' ', /net/host[1])", document));
        StringWriter written = new StringWriter();
        TransformerFactory.newInstance().newTransformer().transform(new DOMSource(document), new StreamResult(written));
        System.out.println(written);
        for (XMLStreamReader reader = XMLInputFactory.newInstance().createXMLStreamReader(new StringReader(TEXT)); reader.hasNext(); ) {
            System.out.print(reader.next() + " ");
        }
        try {
            SAXParserFactory.newInstance().newSAXParser().parse(new InputSource(new StringReader("<a><b></a>")), new DefaultHandler());
        } catch (SAXParseException fault) {
            System.out.println(fault.getColumnNumber() + " " + fault.getMessage());
        }
    }
}
