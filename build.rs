fn main() {
    // The binary embeds the showcase, and cargo would not otherwise notice a file added to it.
    println!("cargo::rerun-if-changed=examples/showcase/resources");
}
