// Commons Math decomposes, fits, integrates, transforms and optimises.
// ci: no
// jars: commons-math3.jar
// debian: libcommons-math3-java
import java.util.Arrays;
import org.apache.commons.math3.analysis.integration.RombergIntegrator;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.fitting.*;
import org.apache.commons.math3.fraction.BigFraction;
import org.apache.commons.math3.linear.*;
import org.apache.commons.math3.random.Well19937c;
import org.apache.commons.math3.transform.*;
import org.apache.commons.math3.util.FastMath;

public class MathFitting {
    public static void main(String[] args) {
        Well19937c random = new Well19937c(7);
        RealMatrix matrix = new Array2DRowRealMatrix(12, 12);
        for (int i = 0; i < 144; i++) matrix.setEntry(i / 12, i % 12, random.nextDouble());
        System.out.println(new LUDecomposition(matrix).getDeterminant() + " " + Arrays.toString(new SingularValueDecomposition(matrix).getSingularValues()));
        WeightedObservedPoints points = new WeightedObservedPoints();
        for (int x = 0; x < 64; x++) points.add(x, 3 + x * (0.5 - 0.01 * x) + random.nextGaussian());
        System.out.println(Arrays.toString(PolynomialCurveFitter.create(2).fit(points.toList())));
        double[] signal = points.toList().stream().mapToDouble(WeightedObservedPoint::getY).toArray();
        System.out.println(new FastFourierTransformer(DftNormalization.STANDARD).transform(signal, TransformType.FORWARD)[3]);
        System.out.println(new RombergIntegrator().integrate(10_000, FastMath::sin, 0, 2) + " " + new NormalDistribution().inverseCumulativeProbability(0.975));
        System.out.println(new BigFraction(Math.PI, 1e-12, 100).pow(5));
        try {
            new LUDecomposition(new Array2DRowRealMatrix(2, 3));
        } catch (NonSquareMatrixException e) {
            System.out.println(e.getMessage());
        }
    }
}
