// Mark-sweep moves nothing: dead objects become free blocks, to merge and split.
// options: --allocator free-list -XX:-UseTLAB
import jvmem.Show;

public class FreeList {
    public static void main(String[] args) {
        long[][] blocks = new long[6][];
        for (int i = 0; i < blocks.length; i++) {
            blocks[i] = new long[500];
            blocks[i][0] = i;
        }
        Show.areas("Six arrays in a row", "map");

        blocks[1] = blocks[3] = blocks[4] = null;
        System.gc();
        Show.areas("Three have died, and the two neighbours have left one free block", "map");

        blocks[3] = new long[750];
        Show.areas("A larger array does not fit the small block, and splits another", "map");

        System.out.println("survivors: " + blocks[0][0] + ", " + blocks[2][0] + ", " + blocks[5][0]);
        System.out.println("the new array starts as " + blocks[3][0]);
    }
}
