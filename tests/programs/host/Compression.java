// Checksums, inflating and deflating, on arrays and on direct buffers. Compressed bytes are the compressor's choice.
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;

public class Compression {
    static ByteBuffer buffer(boolean direct, int size) {
        return direct ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
    }

    public static void main(String[] args) throws Exception {
        byte[] data = new byte[150_000];
        Random random = new Random(1);
        for (int i = 0; i < data.length; i++) data[i] = (byte) (i < 100_000 ? random.nextInt() : i % 97);
        for (Checksum sum : List.of(new CRC32(), new Adler32())) {
            sum.update(0x1FF);
            sum.update(data, 3, 140_000);
            sum.update(buffer(true, data.length).put(data).position(77));
            System.out.println(sum.getValue());
        }
        for (int kinds = 0; kinds < 8; kinds++) roundTrip(data, (kinds & 1) != 0, (kinds & 2) != 0, (kinds & 4) != 0);
        dictionary();
        changeOfLevel(data);
        damage();
        archive(data);
    }

    static void roundTrip(byte[] data, boolean directPlain, boolean directPacked, boolean raw) throws Exception {
        ByteBuffer packed = buffer(directPacked, 2 * data.length), back = buffer(directPlain, data.length + 1);
        Deflater deflater = new Deflater(6, raw);
        deflater.setInput(buffer(directPlain, data.length).put(data).flip());
        deflater.finish();
        deflater.deflate(packed);
        Inflater inflater = new Inflater(raw);
        inflater.setInput(packed.put(new byte[5]).flip());
        inflater.inflate(back);
        System.out.println(List.of(deflater.finished(), inflater.finished(), inflater.getRemaining(),
                back.flip().equals(ByteBuffer.wrap(data)), raw ? 0 : deflater.getAdler(), raw ? 0 : inflater.getAdler()));
        deflater.end();
        inflater.end();
    }

    static void dictionary() throws Exception {
        byte[] words = "the quick brown fox".getBytes(), packed = new byte[100], back = new byte[100];
        Deflater deflater = new Deflater();
        deflater.setDictionary(words);
        deflater.setStrategy(Deflater.FILTERED);
        deflater.setInput("a quick brown fox".getBytes());
        deflater.finish();
        int size = 0;
        while (!deflater.finished()) size += deflater.deflate(packed, size, 1);
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, size);
        System.out.println(inflater.inflate(back) + " " + inflater.needsDictionary() + " " + inflater.getAdler());
        try {
            inflater.setDictionary(new byte[3]);
        } catch (IllegalArgumentException e) {
            System.out.println("wrong dictionary");
        }
        inflater.setDictionary(words);
        System.out.println(new String(back, 0, inflater.inflate(back)) + " " + inflater.getAdler());
    }

    static void changeOfLevel(byte[] data) throws Exception {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Deflater deflater = new Deflater(0);
        try (DeflaterOutputStream out = new DeflaterOutputStream(packed, deflater, 100, true)) {
            out.write(data, 0, 100);
            out.flush();
            byte[] flushed = new InflaterInputStream(new ByteArrayInputStream(packed.toByteArray())).readNBytes(100);
            System.out.println(Arrays.equals(flushed, Arrays.copyOf(data, 100)));
            out.write(data, 100, 99_900);
            deflater.setLevel(9);
            out.write(data, 100_000, 50_000);
        }
        byte[] back = new InflaterInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes();
        System.out.println(Arrays.equals(back, data) + " " + (packed.size() < 102_000));
    }

    static void damage() {
        for (byte[] bytes : new byte[][] {{1, 2, 3}, {0x78, 0x01, 7}, {0x78, 0x01, 3, 0, 0, 0, 0, 9}}) {
            Inflater inflater = new Inflater();
            inflater.setInput(bytes);
            try {
                inflater.inflate(new byte[10]);
            } catch (DataFormatException e) {
                System.out.println(e);
            }
        }
    }

    static void archive(byte[] data) throws Exception {
        Path path = Files.createTempFile("archive", ".zip");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(path))) {
            for (int size : new int[] {0, 1, data.length}) {
                zip.putNextEntry(new ZipEntry("size/" + size));
                zip.write(data, 0, size);
            }
        }
        try (ZipFile zip = new ZipFile(path.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                System.out.println(entry + " " + entry.getCrc() + " " + Arrays.hashCode(zip.getInputStream(entry).readAllBytes()));
            }
        }
        Files.delete(path);
    }
}
