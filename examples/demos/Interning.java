// Equal string literals are one object, and so are small boxed numbers.
import jvmem.Show;

public class Interning {
    public static void main(String[] args) {
        String literal = "tea";
        String built = new StringBuilder("t").append("ea").toString();
        String interned = built.intern();
        Show.areas("The pool and intern() lead to one String; the built one is another", "pool", literal, built);
        System.out.println("literal == another class's literal: " + (literal == Menu.drink()));
        System.out.println("literal == built: " + (literal == built));
        System.out.println("literal == built.intern(): " + (literal == interned));

        Integer small = 127, sameSmall = 127, large = 128, sameLarge = 128;
        Show.areas("The cache of boxes is only an array in the heap", "stack", small, large, sameLarge);
        System.out.println("boxed 127 == boxed 127: " + (small == sameSmall));
        System.out.println("boxed 128 == boxed 128: " + (large == sameLarge));
    }
}

class Menu {
    static String drink() { return "tea"; }
}
