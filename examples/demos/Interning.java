// Equal string literals are one object, and so are small boxed numbers.
import jvmem.Show;

public class Interning {
    public static void main(String[] args) {
        strings();
        boxes();
    }

    static void strings() {
        Show.areas("A literal is only a name in the pool until it is first used", "pool");
        String literal = "tea";
        String other = Menu.drink();
        String built = Menu.spell();
        String interned = built.intern();
        Show.areas("Both literals and intern() lead to one String; the built one is another", "stack pool");
        compare(literal, other, built, interned);
    }

    static void compare(String literal, String other, String built, String interned) {
        System.out.println("literal == another class's literal: " + (literal == other));
        System.out.println("literal == built: " + (literal == built));
        System.out.println("literal == built.intern(): " + (literal == interned));
    }

    static void boxes() {
        Integer small = 127, sameSmall = 127, large = 128, sameLarge = 128;
        Show.areas("Boxes up to 127 are shared too, but by an array of the library and not by the pool", "stack");
        System.out.println("boxed 127 == boxed 127: " + (small == sameSmall));
        System.out.println("boxed 128 == boxed 128: " + (large == sameLarge));
    }
}

class Menu {
    static String drink() { return "tea"; }
    static String spell() { return new StringBuilder("t").append("ea").toString(); }
}
