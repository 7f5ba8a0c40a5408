//! The binary embeds these folders, and Cargo does not notice new files in them by itself.

fn main() {
    println!("cargo::rerun-if-changed=locales");
    println!("cargo::rerun-if-changed=migrations");
}
