// jsoup repairs broken HTML, selects from it and cleans it.
// ci: no
// jars: jsoup.jar
// debian: libjsoup-java
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.safety.Safelist;

public class JsoupScraper {
    public static void main(String[] args) {
        String html = "<title>Caf&eacute; &amp; bar</title><table><tr><td>1<td><a href=/menu?x=1>Men&uuml;</table>"
                + "<ul class=drinks><li data-price=3>Cortado<li data-price=2><b>Espresso<li>Tea <script>alert(1)</script></ul>";
        Document page = Jsoup.parse(html, "https://example.org/shop/");
        System.out.println(page.title() + " " + page.selectFirst("a").absUrl("href"));
        for (Element drink : page.select("ul.drinks > li[data-price]:matches((?i)o$)")) System.out.println(drink.text() + " " + drink.dataset());
        page.select("li:last-child").attr("id", "last").append("<i>new</i>");
        System.out.println(page.outerHtml());
        System.out.println(Jsoup.clean(html, Safelist.basic()));
    }
}
