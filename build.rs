fn main() {
    // The binary embeds these, and cargo would not otherwise notice a file added to them.
    println!("cargo::rerun-if-changed=examples/ranch/resources");
    println!("cargo::rerun-if-changed=examples/showcase/resources");

    // Windows gives the main thread 1 MiB of stack, where the other systems give it 8.
    const STACK_BYTES: usize = 8 << 20;
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}");
    } else if target.contains("windows") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}");
    }
}
