// Drives the value classes of the embedded library with seeded random input. Any JDK must print the same.
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.*;

public class EmbeddedLibrary {
    static final String[] PIECES = {"", "a", "b", "ab", ",", " ", "\t", "\u00e9", "\u20ac", "\ud83d\ude00", "\ud83d", "\u2003"};
    static final long[] EDGES = {0, 1, -1, 127, 128, -128, -129, 32768, 1L << 31, -1L << 31, ~(-1L << 31), 1L << 63, ~(1L << 63)};
    static final double[] REALS = {0, -0.0, 0.5, -0.5, 0.49999999999999994, 2.5, -2.5, 1e18, -1e300, 0 / 0.0, 1 / 0.0, -1 / 0.0};
    static long seed = 1;

    static long next() {
        seed = seed * 6364136223846793005L + 1442695040888963407L;
        return seed ^ seed >>> 29;
    }

    static int below(int bound) { return (int) ((next() >>> 33) % bound); }
    static long number() { return below(3) == 0 ? EDGES[below(EDGES.length)] : next() >> below(64); }
    static double real() { return below(2) == 0 ? REALS[below(REALS.length)] : number() / 4.0; }

    static String text() {
        String text = "";
        for (int pieces = below(6); pieces > 0; pieces--) text = text.concat(PIECES[below(PIECES.length)]);
        return text;
    }

    static String all(Object... values) { return Arrays.toString(values); }

    static Object strings(int operation) {
        String a = text(), b = text(), piece = PIECES[below(PIECES.length)];
        int i = below(8) - 1, j = below(8) - 1;
        StringBuilder builder = new StringBuilder(a);
        switch (operation) {
            case 0: return all(a.hashCode(), a.compareTo(b), a.equals(b), a.trim(), a.strip(), a.isBlank(), a + b);
            case 1: return all(a.indexOf(piece, i), a.lastIndexOf(piece), a.startsWith(piece, i), a.endsWith(piece));
            case 2: return all(a.indexOf('a', i), a.indexOf(0x1f600), a.lastIndexOf(0x1f600), a.lastIndexOf('\ud83d'));
            case 3: return all(a.substring(i, j), a.substring(i, j).equals(piece), a.codePointAt(i));
            case 4: return all(a.replace(piece, b), a.replace('\u20ac', 'e'), a.repeat(i), String.join(b, a, piece));
            case 5: return Arrays.toString(a.getBytes()) + Arrays.toString(a.split(",")) + a.split("ab").length;
            case 6: return all(builder.append(b).reverse().toString(), builder.insert(i, piece).toString());
            case 7: return builder.replace(i, j, b).deleteCharAt(i).append(a.toCharArray()).toString();
            default:
                builder.setLength(i);
                builder.setCharAt(j, '\u20ac');
                return builder.toString();
        }
    }

    static Object numbers(int operation) {
        long a = number(), b = number();
        int i = (int) a, j = (int) b, radix = 2 + below(35);
        double x = real(), y = real();
        switch (operation) {
            case 0: return all(a, i, Long.toString(a, radix), Long.toOctalString(a), Integer.toHexString(i));
            case 1: return Integer.parseInt(Long.toString(a, radix), radix) + " " + Short.parseShort("" + (b >> 40));
            case 2: return Long.parseLong(a + (below(3) == 0 ? text() : below(2) == 0 ? "0" : ""));
            case 3: return all(Long.bitCount(a), Long.reverseBytes(a), Long.highestOneBit(a), Long.rotateRight(a, j),
                    Integer.numberOfLeadingZeros(i), Integer.numberOfTrailingZeros(i), Integer.reverseBytes(i),
                    Integer.rotateLeft(i, j), Integer.compareUnsigned(i, j), Long.hashCode(a), (Long) a == (Long) a);
            case 4: return all(Math.floorDiv(a, b), Math.floorMod(a, b), Math.floorDiv(i, j), Math.floorMod(i, j));
            case 5: return below(2) == 0 ? Math.addExact(a, b) : Math.subtractExact(a, b);
            case 6: return below(2) == 0 ? Math.multiplyExact(a, b) : Math.multiplyExact(i, j);
            default:
                double[] reals = {Math.floor(x), Math.ceil(x), Math.abs(x), Math.min(x, y), Math.max(x, y), Math.signum(x)};
                long[] bits = new long[reals.length];
                for (int k = 0; k < bits.length; k++) bits[k] = Double.doubleToLongBits(reals[k]);
                return Arrays.toString(bits) + all(Math.round(x), Math.round((float) x), Double.compare(x, y),
                        Float.compare((float) x, (float) y), Double.isFinite(x), Double.isInfinite(x));
        }
    }

    static Object collections(int operation) {
        Map<Integer, Integer> map = operation == 0 ? new HashMap<>() : new HashMap<>(below(40));
        List<Integer> list = new ArrayList<>();
        int[] sorted = new int[below(40)];
        for (int i = 0; i < sorted.length; i++) {
            int key = sorted[i] = below(200) - 50;
            if (below(4) == 0) map.remove(key);
            else map.put(key, i);
            if (below(4) == 0) list.remove((Integer) key);
            else list.add(below(list.size() + 1), key);
        }
        for (Iterator<Integer> keys = map.keySet().iterator(); keys.hasNext(); ) {
            if (keys.next() % 5 == 0) keys.remove();
        }
        if (operation == 2) for (Integer element : list) list.add(element);
        Arrays.sort(sorted);
        return all(map, map.values(), map.hashCode(), map.equals(new HashMap<>(map)), map.getOrDefault(7, -1), list,
                list.hashCode(), list.indexOf(7), list.get(below(9)), Arrays.toString(Arrays.copyOfRange(sorted, 2, 30)));
    }

    static Object buffers(int operation) {
        ByteBuffer buffer = ByteBuffer.allocate(24).order(below(2) == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        buffer.position(below(9)).putLong(number()).putShort((short) number()).put((byte) number()).putInt((int) number());
        if (operation == 0) buffer = buffer.flip().position(below(4)).slice();
        return all(buffer.getInt(below(22)), buffer.getShort(below(9)), (int) buffer.getChar(below(9)), buffer.getLong(1),
                buffer.get(), buffer.remaining(), buffer.hashCode(), Arrays.toString(buffer.array()));
    }

    public static void main(String[] args) {
        for (int operation = 0; operation < 22; operation++) {
            int hash = 0, thrown = 0;
            for (int round = 0; round < 1000; round++) {
                String result;
                try {
                    result = "" + (operation < 9 ? strings(operation)
                            : operation < 17 ? numbers(operation - 9)
                            : operation < 20 ? collections(operation - 17) : buffers(operation - 20));
                } catch (RuntimeException e) {
                    result = e.getClass().getName();
                    thrown++;
                }
                if (args.length > 0) System.out.println(operation + " " + result);
                hash = 31 * hash + result.hashCode();
            }
            System.out.println(operation + ": " + hash + ", " + thrown + " thrown");
        }
    }
}
