import java.io.*;
import java.net.URI;
import java.nio.file.*;
import java.time.LocalDateTime;
import java.util.*;
import java.util.zip.*;
import javax.tools.*;
import jdk.internal.org.objectweb.asm.*;

/** Turns each AREA.cases into classes/AREA.jar, which has a folder for each case. docs/conformance.md gives the form. */
public class CompileCases {
    static final String IMPORTS = "import static conform.Out.*; import static conform.Aid.*; import conform.*;"
            + " import java.lang.invoke.*; import java.lang.ref.*; import java.lang.reflect.*; import java.nio.*;"
            + " import java.nio.channels.*; import java.nio.file.*; import java.util.*;"
            + " import java.util.concurrent.atomic.*;";
    static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    static final StandardJavaFileManager FILES = JAVAC.getStandardFileManager(null, null, null);

    /** What follows a line of `===` or `---`, with the words of that line and its number. */
    record Part(List<String> words, int line, List<String> body) {
        static List<Part> split(List<String> lines, int first, String marker) {
            List<Part> parts = new ArrayList<>();
            for (int i = 0; i < lines.size(); i++) {
                if (lines.get(i).startsWith(marker)) {
                    parts.add(new Part(wordsOf(lines.get(i).substring(3)), first + i, new ArrayList<>()));
                } else if (!parts.isEmpty()) {
                    parts.get(parts.size() - 1).body.add(lines.get(i));
                }
            }
            return parts;
        }

        List<String> setting(String key) {
            return body.stream().takeWhile(text -> !text.startsWith("---")).filter(text -> text.startsWith(key + ":"))
                    .flatMap(text -> wordsOf(text.substring(key.length() + 1)).stream()).toList();
        }

        /** Padded, so that javac's messages have the line numbers of the file. */
        JavaFileObject unit(String before, String after) {
            String prefix = words.size() > 2 && words.get(1).equals("in") ? "package " + words.get(2) + ";" : "";
            return source(prefix + IMPORTS + before + "\n".repeat(line) + String.join("\n", body) + "\n" + after);
        }
    }

    public static void main(String[] args) throws IOException {
        List<JavaFileObject> sources = new ArrayList<>();
        try (var files = Files.list(Path.of(args[1]))) {
            for (Path file : files.sorted().toList()) sources.add(source(Files.readString(file)));
        }
        Map<String, byte[]> support = compile(sources, Map.of(), "8", false);
        boolean stale = false;
        for (String name : Arrays.asList(args).subList(2, args.length)) {
            Path file = Path.of(name);
            Map<String, byte[]> entries = new TreeMap<>();
            support.forEach((type, bytes) -> entries.put("_support/" + type + ".class", bytes));
            for (Part part : Part.split(Files.readAllLines(file), 1, "===")) {
                try {
                    build(part, support).forEach((type, bytes) -> entries.put(part.words.get(0) + "/" + type + ".class", bytes));
                } catch (RuntimeException e) {
                    System.err.println(file + ":" + part.line + ": " + part.words + ": " + e.getMessage());
                    stale = true;
                }
            }
            Path jar = file.resolveSibling("classes").resolve(file.getFileName().toString().replace(".cases", ".jar"));
            if (holds(jar, entries)) continue;
            if (args[0].equals("--check")) {
                System.err.println(jar + " is stale: run scripts/compile-cases");
                stale = true;
            } else {
                write(jar, entries);
            }
        }
        System.exit(stale ? 1 : 0);
    }

    static Map<String, byte[]> build(Part whole, Map<String, byte[]> support) {
        String target = whole.setting("target").stream().findFirst().orElse(whole.words.get(1).equals("jdk") ? "17" : "8");
        List<JavaFileObject> first = new ArrayList<>(), later = new ArrayList<>();
        List<Part> patches = new ArrayList<>();
        List<String> stubs = new ArrayList<>();
        for (Part part : Part.split(whole.body, whole.line + 1, "---")) {
            switch (part.words.get(0)) {
                case "main" -> first.add(part.unit("public class Main { public static void main(String[] args) throws Throwable {", "}}"));
                case "java" -> first.add(part.unit("", ""));
                case "later" -> {
                    later.add(part.unit("", ""));
                    if (part.words.contains("except")) stubs.addAll(part.words.subList(part.words.indexOf("except") + 1, part.words.size()));
                }
                case "bytecode" -> patches.add(part);
                default -> throw new IllegalArgumentException("there is no section " + part.words.get(0));
            }
        }
        // Line numbers would change the classes of every case below an edit, so only cases that ask have them.
        boolean lines = whole.words.contains("pc.stack-trace");
        Map<String, byte[]> classes = compile(first, support, target, lines);
        if (!later.isEmpty()) {
            Map<String, byte[]> visible = new TreeMap<>(support);
            visible.putAll(classes);
            Map<String, byte[]> changed = compile(later, visible, target, lines);
            changed.keySet().removeAll(stubs);
            classes.putAll(changed);
        }
        for (Part patch : patches) {
            String[] place = patch.words.get(1).split("\\.");
            classes.put(place[0], assemble(Objects.requireNonNull(classes.get(place[0]), "no class " + place[0]), place[1], patch));
        }
        for (String name : whole.setting("absent")) Objects.requireNonNull(classes.remove(name), "no class " + name);
        return classes;
    }

    static List<String> wordsOf(String text) {
        return text.isBlank() ? List.of() : List.of(text.trim().split("\\s+"));
    }

    static JavaFileObject source(String text) {
        return new SimpleJavaFileObject(URI.create("case:///Main.java"), JavaFileObject.Kind.SOURCE) {
            @Override public CharSequence getCharContent(boolean lenient) { return text; }
            @Override public boolean isNameCompatible(String name, Kind kind) { return !name.endsWith("-info"); }
        };
    }

    /** A class file in a map from internal names. */
    static class Stored extends SimpleJavaFileObject {
        final String name;
        final Map<String, byte[]> classes;

        Stored(String name, Map<String, byte[]> classes) {
            super(URI.create("case:///" + name + ".class"), Kind.CLASS);
            this.name = name;
            this.classes = classes;
        }

        @Override public InputStream openInputStream() { return new ByteArrayInputStream(classes.get(name)); }

        @Override public OutputStream openOutputStream() {
            return new ByteArrayOutputStream() {
                @Override public void close() { classes.put(name, toByteArray()); }
            };
        }
    }

    static Map<String, byte[]> compile(List<JavaFileObject> units, Map<String, byte[]> visible, String target, boolean lines) {
        Map<String, byte[]> classes = new TreeMap<>();
        var files = new ForwardingJavaFileManager<>(FILES) {
            @Override public Iterable<JavaFileObject> list(Location at, String pack, Set<JavaFileObject.Kind> kinds, boolean deep) throws IOException {
                if (at != StandardLocation.CLASS_PATH) return super.list(at, pack, kinds, deep);
                return visible.keySet().stream().filter(name -> name.replaceAll("/?[^/]*$", "").equals(pack.replace('.', '/')))
                        .<JavaFileObject>map(name -> new Stored(name, visible)).toList();
            }

            @Override public String inferBinaryName(Location at, JavaFileObject file) {
                return file instanceof Stored stored ? stored.name.replace('/', '.') : super.inferBinaryName(at, file);
            }

            @Override public JavaFileObject getJavaFileForOutput(Location at, String name, JavaFileObject.Kind kind, FileObject from) {
                return new Stored(name.replace('.', '/'), classes);
            }
        };
        var options = List.of("-source", target, "-target", target, lines ? "-g:source,lines" : "-g:none", "-proc:none",
                "-nowarn", "-XDstringConcat=inline", "-XDsuppressNotes", "-XDignore.symbol.file");
        StringWriter messages = new StringWriter();
        if (!JAVAC.getTask(messages, files, null, options, null, units).call()) throw new IllegalArgumentException("\n" + messages);
        return classes;
    }

    /** Gives a method the code of a `--- bytecode CLASS.METHOD [VERSION]` section, with no stack map. */
    static byte[] assemble(byte[] bytes, String method, Part patch) {
        ClassWriter writer = new ClassWriter(0);
        boolean[] found = {false};
        new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM8, writer) {
            @Override public void visit(int version, int flags, String name, String signature, String parent, String[] interfaces) {
                super.visit(patch.words.size() > 2 ? Integer.parseInt(patch.words.get(2)) : version, flags, name, signature, parent, interfaces);
            }

            @Override public MethodVisitor visitMethod(int flags, String name, String type, String signature, String[] thrown) {
                if (!name.equals(method)) return super.visitMethod(flags, name, type, signature, thrown);
                found[0] = true;
                new Code(super.visitMethod(flags & ~Opcodes.ACC_NATIVE, name, type, signature, thrown)).write(patch.body);
                return null;
            }
        }, 0);
        if (!found[0]) throw new IllegalArgumentException("no method " + method);
        return writer.toByteArray();
    }

    static class Code {
        final MethodVisitor out;
        final Map<String, Label> labels = new HashMap<>();
        int maxStack = 8, maxLocals = 8;

        Code(MethodVisitor out) { this.out = out; }

        void write(List<String> lines) {
            out.visitCode();
            for (String line : lines) {
                for (String text : line.replaceAll("//.*", "").split(",")) {
                    List<String> words = wordsOf(text);
                    if (!words.isEmpty() && words.get(0).endsWith(":")) {
                        out.visitLabel(label(words.get(0).replace(":", "")));
                        words = words.subList(1, words.size());
                    }
                    if (!words.isEmpty()) instruction(words.toArray(String[]::new));
                }
            }
            out.visitMaxs(maxStack, maxLocals);
        }

        Label label(String name) { return labels.computeIfAbsent(name, any -> new Label()); }

        static int named(String name) {
            try {
                return Opcodes.class.getField(name.toUpperCase(Locale.ROOT)).getInt(null);
            } catch (ReflectiveOperationException e) {
                throw new IllegalArgumentException("there is no instruction or type " + name);
            }
        }

        static int number(String text) { return Integer.decode(text); }

        /** A member is `Class.name descriptor`, and `ldc` takes an int, a long with its L, or `dynamic TYPE BOOTSTRAP`. */
        void instruction(String[] w) {
            String[] member = w.length > 1 ? w[1].split("\\.") : null;
            switch (w[0]) {
                case "limits" -> { maxStack = number(w[1]); maxLocals = number(w[2]); }
                case "catch" -> out.visitTryCatchBlock(label(w[2]), label(w[3]), label(w[4]), w[1].equals("any") ? null : w[1]);
                case "ldc" -> out.visitLdcInsn(w[1].equals("dynamic") ? new ConstantDynamic("value", w[2], bootstrap(w[3], "Class", w[2]))
                        : w[1].endsWith("L") ? (Object) Long.decode(w[1].replace("L", "")) : (Object) number(w[1]));
                case "invokedynamic" -> out.visitInvokeDynamicInsn("site", w[1], bootstrap(w[2], "invoke/MethodType", "Ljava/lang/invoke/CallSite;"));
                case "iinc" -> out.visitIincInsn(number(w[1]), number(w[2]));
                case "bipush", "sipush" -> out.visitIntInsn(named(w[0]), number(w[1]));
                case "newarray" -> out.visitIntInsn(Opcodes.NEWARRAY, named("t_" + w[1]));
                case "multianewarray" -> out.visitMultiANewArrayInsn(w[1], number(w[2]));
                case "new", "anewarray", "checkcast", "instanceof" -> out.visitTypeInsn(named(w[0]), w[1]);
                case "getfield", "putfield", "getstatic", "putstatic" -> out.visitFieldInsn(named(w[0]), member[0], member[1], w[2]);
                case "invokevirtual", "invokespecial", "invokestatic", "invokeinterface" ->
                        out.visitMethodInsn(named(w[0]), member[0], member[1], w[2], w[0].equals("invokeinterface"));
                default -> {
                    if (w.length == 1) out.visitInsn(named(w[0]));
                    else if (w[0].matches("if.*|goto|jsr")) out.visitJumpInsn(named(w[0]), label(w[1]));
                    else out.visitVarInsn(named(w[0]), number(w[1]));
                }
            }
        }

        static Handle bootstrap(String method, String third, String result) {
            String type = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/" + third + ";)" + result;
            return new Handle(Opcodes.H_INVOKESTATIC, method.split("\\.")[0], method.split("\\.")[1], type, false);
        }
    }

    /** Compares contents, for the compressed bytes depend on the host's zlib. */
    static boolean holds(Path jar, Map<String, byte[]> entries) throws IOException {
        if (!Files.exists(jar)) return false;
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (!Arrays.equals(zip.getInputStream(entry).readAllBytes(), entries.get(entry.getName()))) return false;
            }
            return zip.size() == entries.size();
        }
    }

    static void write(Path jar, Map<String, byte[]> entries) throws IOException {
        Path draft = Files.createDirectories(jar.getParent()).resolve(jar.getFileName() + ".part");
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
            for (var entry : entries.entrySet()) {
                ZipEntry header = new ZipEntry(entry.getKey());
                header.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
                zip.putNextEntry(header);
                zip.write(entry.getValue());
            }
        }
        Files.move(draft, jar, StandardCopyOption.ATOMIC_MOVE);
    }
}
