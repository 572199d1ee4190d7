/** The host defines this in its own loader and package, so it overrides what is private to the package. */
class Late extends Api.Shape {
    static int made;

    long size;

    Late(int size) {
        this.size = size;
        made++;
    }

    @Override
    protected double area(float scale, long offset) {
        return size * 2.0;
    }

    @Override
    String secret() {
        return "late";
    }

    void refuse(Late other) throws Refusal {
        throw new Refusal("refused " + other.size);
    }

    static class Refusal extends Api.Fault {
        Refusal(String message) {
            super(message);
        }
    }
}
