import java.util.function.DoubleSupplier;

/// A workload: `./cyclescope measure examples/MatrixMultiply.java`
///
/// The constructor is the set-up, and is not timed. Returning a result keeps the JIT from dropping the work.
public class MatrixMultiply implements DoubleSupplier {
    private static final int SIZE = 12;

    private final double[][] a = new double[SIZE][SIZE];
    private final double[][] b = new double[SIZE][SIZE];
    private final double[][] product = new double[SIZE][SIZE];

    public MatrixMultiply() {
        for (int row = 0; row < SIZE; row++) {
            for (int column = 0; column < SIZE; column++) {
                a[row][column] = row + column;
                b[row][column] = row - column;
            }
        }
    }

    @Override
    public double getAsDouble() {
        for (int row = 0; row < SIZE; row++) {
            for (int column = 0; column < SIZE; column++) {
                double sum = 0;
                for (int k = 0; k < SIZE; k++) {
                    sum += a[row][k] * b[k][column];
                }
                product[row][column] = sum;
            }
        }
        return product[SIZE - 1][SIZE - 1];
    }
}
