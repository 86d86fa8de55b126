/** Start-up with java.lang.invoke: a lambda and a string concatenation. */
public final class HelloLambda {
    public static void main(String[] args) {
        Runnable greet = () -> System.out.println("Hello " + args.length);
        greet.run();
    }
}
