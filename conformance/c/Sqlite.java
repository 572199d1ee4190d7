import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.sqlite.Function;

/** Debian's SQLite driver, which looks classes up as it loads, calls back and throws. */
public class Sqlite {
    public static void main(String[] arguments) throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:sqlite::memory:")) {
            Function.create(database, "backwards", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    System.gc();
                    result(new StringBuilder(value_text(0)).reverse().toString());
                }
            });
            database.createStatement().execute("create table words (word text, size integer, bytes blob)");
            PreparedStatement insert = database.prepareStatement("insert into words values (?, ?, ?)");
            for (String word : "cortado with no sugar".split(" ")) {
                insert.setString(1, word);
                insert.setLong(2, word.length());
                insert.setBytes(3, word.getBytes());
                insert.execute();
            }
            ResultSet rows = database.createStatement().executeQuery("select backwards(word), bytes from words order by size");
            while (rows.next()) {
                System.out.println(rows.getString(1) + " " + rows.getBytes(2).length);
            }
            database.createStatement().execute("select * from absent");
        } catch (SQLException expected) {
            System.out.println(expected.getMessage());
        }
    }
}
