// HSQLDB is found through JDBC, and runs SQL on tables in memory.
// ci: no
// jars: hsqldb.jar
// debian: libhsqldb-java
import java.sql.*;

public class HsqldbQueries {
    public static void main(String[] args) throws Exception {
        try (Connection database = DriverManager.getConnection("jdbc:hsqldb:mem:test;shutdown=true", "SA", "")) {
            Statement statement = database.createStatement();
            statement.execute("create table reading (id int primary key, sensor varchar(8), level decimal(6, 2))");
            PreparedStatement insert = database.prepareStatement("insert into reading values (?, ?, ?)");
            for (int id = 0; id < 500; id++) {
                insert.setInt(1, id);
                insert.setString(2, "s" + id % 4);
                insert.setDouble(3, id * id % 97 / 4.0);
                insert.executeUpdate();
            }
            ResultSet rows = statement.executeQuery("select sensor, count(*), avg(level) from reading where level > 3 group by sensor order by 3 desc");
            while (rows.next()) System.out.println(rows.getString(1) + " " + rows.getInt(2) + " " + rows.getBigDecimal(3));
            try {
                insert.executeUpdate();
            } catch (SQLException e) {
                System.out.println(e.getSQLState() + " " + e.getMessage());
            }
        }
    }
}
