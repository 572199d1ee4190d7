// Solves random 3-SAT problems with sat4j, at the ratio of clauses to variables where they are hardest.
// jars: org.ow2.sat4j.core.jar
// scale: native=24
import java.util.Random;
import org.sat4j.core.VecInt;
import org.sat4j.minisat.SolverFactory;
import org.sat4j.specs.ContradictionException;
import org.sat4j.specs.ISolver;
import org.sat4j.specs.TimeoutException;

public class Sat {
    static final int VARIABLES = 200, CLAUSES = 852;

    public static void main(String[] args) throws ContradictionException, TimeoutException {
        Random random = new Random(1);
        StringBuilder answers = new StringBuilder();
        for (int problem = Integer.parseInt(args[0]); problem > 0; problem--) {
            ISolver solver = SolverFactory.newDefault();
            // A limit in conflicts keeps the clock out of the search.
            solver.setTimeoutOnConflicts(Integer.MAX_VALUE);
            solver.newVar(VARIABLES);
            for (int i = 0; i < CLAUSES; i++) {
                VecInt clause = new VecInt();
                while (clause.size() < 3) clause.push((1 + random.nextInt(VARIABLES)) * (random.nextBoolean() ? 1 : -1));
                solver.addClause(clause);
            }
            answers.append(solver.isSatisfiable() ? 'y' : 'n');
        }
        System.out.println(answers);
    }
}
