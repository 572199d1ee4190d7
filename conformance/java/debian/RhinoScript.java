// Rhino interprets JavaScript, which calls back into Java.
// ci: no
// jars: rhino.jar
// debian: librhino-java
import org.mozilla.javascript.Context;
import org.mozilla.javascript.Scriptable;

public class RhinoScript {
    public static class Lamp {
        public String set(int level) { return "level " + level; }
    }

    public static void main(String[] args) {
        Context context = Context.enter();
        context.setOptimizationLevel(-1);
        Scriptable scope = context.initStandardObjects();
        scope.put("lamp", scope, Context.javaToJS(new Lamp(), scope));
        String script = "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
                + "var sorted = [5, 3, 9].map(fib).sort(function(a, b) { return b - a; });"
                + "try { null.x; } catch (e) { var caught = e.message; }"
                + "JSON.stringify({sorted: sorted, text: 'a-b'.replace(/(\\w)-(\\w)/, '$2$1'), third: 1 / 3, caught: caught, lamp: '' + lamp.set(4)});";
        System.out.println(context.evaluateString(scope, script, "script", 1, null));
    }
}
