fn main() {
    // The binary embeds these, and cargo would not otherwise notice a file added to them.
    println!("cargo::rerun-if-changed=examples/ranch/resources");
    println!("cargo::rerun-if-changed=examples/showcase/resources");
}
