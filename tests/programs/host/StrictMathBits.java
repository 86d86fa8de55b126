// StrictMath gives the same bits everywhere. Each line is a digest of one function over many ranges and edges.
import java.util.*;
import java.util.function.*;

public class StrictMathBits {
    public static void main(String[] args) {
        double[] inputs = inputs(args.length > 0 ? Integer.parseInt(args[0]) : 400);
        Map<String, DoubleUnaryOperator> unary = new TreeMap<>(Map.of(
                "sin", StrictMath::sin, "cos", StrictMath::cos, "tan", StrictMath::tan,
                "asin", StrictMath::asin, "acos", StrictMath::acos, "atan", StrictMath::atan,
                "sinh", StrictMath::sinh, "cosh", StrictMath::cosh, "tanh", StrictMath::tanh));
        unary.putAll(Map.of("log", StrictMath::log, "log10", StrictMath::log10, "log1p", StrictMath::log1p,
                "expm1", StrictMath::expm1, "sqrt", StrictMath::sqrt));
        unary.forEach((name, function) -> {
            long digest = 0;
            for (double x : inputs) digest = mix(mix(digest, function.applyAsDouble(x)), function.applyAsDouble(-x));
            System.out.println(name + " " + Long.toHexString(digest));
        });
        binary("atan2", StrictMath::atan2, inputs);
        binary("IEEEremainder", StrictMath::IEEEremainder, inputs);
        System.out.println(StrictMath.log(0.6516507110157841));
    }

    static final double[] EDGES = {
        0, 1, 2, 0.5, 22, 710.4758600739439, 710.475860073944, 709.782712893384, Math.PI / 4, Math.PI, 0x1p53, 0x1p-28,
        Math.sqrt(2), Math.sqrt(2) - 1, 1 - Math.sqrt(0.5), 0.78125, 0.3, 0x1.6ac5b262ca1ffp849, 1e22,
        Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN,
    };

    static double[] inputs(int count) {
        Random random = new Random(1);
        double[] all = Arrays.copyOf(EDGES, EDGES.length + 8 * count);
        for (int i = 0, at = EDGES.length; i < count; i++) {
            double nudge = 1 + Math.scalb(random.nextDouble() - 0.5, -random.nextInt(56));
            all[at++] = Double.longBitsToDouble(random.nextLong());
            all[at++] = random.nextDouble();
            all[at++] = random.nextDouble() * 30;
            all[at++] = random.nextDouble() * 750;
            all[at++] = Math.scalb(random.nextDouble(), random.nextInt(140) - 70);
            all[at++] = random.nextInt(1 << random.nextInt(24)) * (Math.PI / 2) * nudge;
            all[at++] = EDGES[random.nextInt(EDGES.length)] * nudge;
            all[at++] = Math.scalb(nudge, random.nextInt(60) - 3) - 1;
        }
        return all;
    }

    static void binary(String name, DoubleBinaryOperator function, double[] inputs) {
        long digest = 0;
        for (int i = 0; i < inputs.length; i++) {
            double[] others = i < EDGES.length ? EDGES : new double[] {inputs[i - 1], inputs[i - 8]};
            for (double y : others) {
                double x = inputs[i];
                digest = mix(mix(digest, function.applyAsDouble(x, y)), function.applyAsDouble(-x, y));
                digest = mix(mix(digest, function.applyAsDouble(x, -y)), function.applyAsDouble(-x, -y));
            }
        }
        System.out.println(name + " " + Long.toHexString(digest));
    }

    static long mix(long digest, double value) {
        return Long.rotateLeft(digest, 7) * 31 + Double.doubleToLongBits(value);
    }
}
