//! What jvmem shows people: layouts and pictures of the areas.
