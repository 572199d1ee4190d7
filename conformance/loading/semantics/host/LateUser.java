/** Names a class that is not there when this one is compiled ahead of time. */
class LateUser {
    private static final Late FIRST = new Late(1);

    static String use() {
        Late late = new Late(2);
        late.size += 1L << 40;
        Late.made += 10;
        Late[][] grid = new Late[2][1];
        grid[1][0] = late;
        Object unknown = grid[1];
        Api.Shape shape = ((Late[]) unknown)[0];
        String text = shape.describe() + " " + FIRST.size + " " + Late.made
                + " " + (shape instanceof Late) + " " + (unknown instanceof Late);
        try {
            late.refuse(FIRST);
        } catch (Late.Refusal refusal) {
            text += " " + refusal.getMessage();
        }
        return text + " " + Late.class.getName();
    }
}
