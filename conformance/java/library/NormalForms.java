// A URI is encoded in NFC, and the other forms come in when the program asks for them.
import java.net.URI;
import java.text.Normalizer;

public class NormalForms {
    public static void main(String[] args) {
        String text = "e\u0301\ufb01\u212b\u1e9b\u0323";
        System.out.println(URI.create("http://host/" + text).toASCIIString());
        for (Normalizer.Form form : Normalizer.Form.values()) {
            System.out.println(form + " " + Normalizer.normalize(text, form).chars().boxed().toList());
        }
    }
}
